import type { Runner } from "./runner.ts";

export const vitest: Runner = {
  name: "vitest",
  program: /^vitest$/,
  verb: "run",
  format: "junit",
  extension: "xml",
  unwanted: { valued: /^--(outputFile[.\w]*|bail)$/, bare: /^(--watch|-w|watch|dev|--ui)$/ },
  flags: (file) => `--reporter=default --reporter=junit --outputFile.junit=${file} --bail=0`,
  selecting: "--coverage.enabled=false",
  files: ["**/*.test.*", "**/*.spec.*", "**/__snapshots__/**"],
};
