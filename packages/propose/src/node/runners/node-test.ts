import type { Runner } from "./runner.ts";

export const nodeTest: Runner = {
  name: "node:test",
  program: /^(node|tsx)$/,
  verb: "--test",
  needsVerb: true,
  format: "tap",
  extension: "tap",
  unwanted: { valued: /^--test-reporter(-destination)?$/, bare: /^--watch$/ },
  flags: (file) =>
    `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=tap --test-reporter-destination=${file}`,
  flagsComeFirst: true,
  selecting: "",
  isolates: { unless: /test-isolation\W+none/, settings: ["**/node.config.json"] },
  files: ["**/*.test.*"],
};
