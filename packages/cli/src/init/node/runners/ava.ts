import type { Runner } from "./runner.ts";

/** It has no `selecting`: ava starts each title with as much of the file's path as tells that run's files apart. */
export const ava: Runner = {
  name: "ava",
  program: /^ava$/,
  format: "tap",
  unwanted: { bare: /^(--fail-fast|--watch|-w|--tap|-t|--verbose|-v)$/ },
  flags: () => "--tap --no-fail-fast",
  files: ["**/*.test.*", "**/*.spec.*", "**/snapshots/**"],
};
