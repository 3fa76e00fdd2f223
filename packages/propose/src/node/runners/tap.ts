import type { Runner } from "./runner.ts";

export const tap: Runner = {
  name: "tap",
  program: /^tap$/,
  verb: "run",
  format: "tap",
  unwanted: { valued: /^(--reporter|-R)$/, bare: /^(--bail|-b|--watch|-w|-R\w+)$/ },
  flags: () => "--reporter=tap --no-bail",
  selecting: "",
  isolates: {},
  files: ["**/*.test.*", "**/tap-snapshots/**"],
};
