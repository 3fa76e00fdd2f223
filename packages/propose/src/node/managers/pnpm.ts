import { withPnpm } from "../scripts.ts";
import { installWith, type Manager } from "./manager.ts";

/** A release of pnpm refuses the lockfile of another. By the lockfile's major version. */
const RELEASES: Record<string, string> = { 5: "7", 6: "8" };

export const pnpm: Manager = {
  name: "pnpm",
  lockfiles: ["pnpm-lock.yaml"],
  settings: [".npmrc", "pnpm-workspace.yaml", ".pnpmfile.cjs", "patches/**"],
  callScript: withPnpm,
  everywhere: (script) => `pnpm --recursive run ${script}`,
  // Empty, since pnpm 10 takes "false" for true. Its check reads every manifest, and rewrites a file as their times differ.
  offline: ["pnpm_config_verify_deps_before_run="],
  install({ lock, pinned }) {
    const release = RELEASES[/^lockfileVersion: ['"]?(\d+)/m.exec(lock ?? "")?.[1] ?? ""] ?? "10";
    const flag = lock === undefined ? "--no-frozen-lockfile" : "--frozen-lockfile";
    return installWith("pnpm", "pnpm", pinned ? undefined : release, flag);
  },
};
