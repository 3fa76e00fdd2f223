import { DOWNLOADS, type Stack } from "../proposal.ts";

const HOME = `export CARGO_HOME="${DOWNLOADS}/cargo"`;

export const cargo: Stack = async (project) => {
  if (!project.paths.has("Cargo.toml")) return undefined;
  const command = (text: string): string => `${HOME}\ncargo ${text}`;
  return {
    found: "Cargo",
    bootstrap: {
      run: command("fetch"),
      notes: ["There are no inputs, so it runs for every commit: Cargo reads no manifest without its sources."],
    },
    steps: { build: { run: command("test --offline --workspace --no-run") } },
    test: {
      // Cargo names each test binary on standard error.
      run: command("test --offline --workspace --no-fail-fast 2>&1"),
      needs: ["build"],
      report: { format: "libtest" },
      files: ["**/tests/**", "**/tests.rs", "**/snapshots/**"],
    },
    offered: { lint: `CARGO_HOME="${DOWNLOADS}/cargo" cargo clippy --offline --workspace -- -D warnings` },
  };
};
