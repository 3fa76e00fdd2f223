import type { Runner } from "./runner.ts";

export const ava: Runner = {
  name: "ava",
  program: /^ava$/,
  format: "tap",
  unwanted: { bare: /^(--fail-fast|--watch|-w|--tap|-t|--verbose|-v)$/ },
  flags: () => "--tap --no-fail-fast",
  selecting: "",
  isolates: {},
  // ava starts each title with as much of the file's path as tells that run's files apart.
  filter: "sed -E 's/^((not )?ok [0-9]+ - ).* › /\\1/'",
  files: ["**/*.test.*", "**/*.spec.*", "**/snapshots/**"],
};
