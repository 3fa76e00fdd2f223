import { DOWNLOADS, type Stack } from "../proposal.ts";

const HOME = `export CARGO_HOME="${DOWNLOADS}/cargo"`;
/** Cargo runs whole targets, and only a file directly below tests/ names one. Any other file selects them all. */
const TARGETS = `targets=; for file in {files}; do case /$file in */src/* | */tests/*/*) targets=; break;; */tests/*.rs) targets="$targets --test $(basename "$file" .rs)";; *) targets=; break;; esac; done`;
// Cargo names each test binary on standard error.
const TEST = "test --offline --workspace --no-fail-fast 2>&1";

export const cargo: Stack = async (project) => {
  if (!project.paths.has("Cargo.toml")) return undefined;
  const command = (text: string): string => `${HOME}\ncargo ${text}`;
  const namesTargets = await project.states(/^[ \t]*(\[\[test\]\]|autotests)/m, ["**/Cargo.toml"]);
  const usesClippy = project.find(["{,.}clippy.toml"]).length > 0 || (await project.mentions("cargo.* clippy", ["**"]));
  const lint = { run: command("clippy --offline --workspace -- -D warnings") };
  return {
    found: "Cargo",
    bootstrap: {
      run: command("fetch"),
      notes: ["bootstrap.inputs is not set, since Cargo needs the sources to read a manifest."],
    },
    steps: { build: { run: command("test --offline --workspace --no-run") } },
    test: {
      run: command(TEST),
      needs: ["build"],
      report: { format: "libtest" },
      select: namesTargets ? undefined : `${TARGETS}\n${command(`${TEST} $targets`)}`,
      files: ["**/tests/**", "**/tests.rs", "**/snapshots/**"],
    },
    ...(usesClippy && { offered: { lint } }),
  };
};
