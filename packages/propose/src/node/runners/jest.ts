import type { Runner } from "./runner.ts";

export const jest: Runner = {
  name: "jest",
  program: /^jest$/,
  format: "jest",
  extension: "json",
  unwanted: { valued: /^--outputFile$/, bare: /^(--watch(All)?|--bail|-b|--json|-o|--onlyChanged)$/ },
  flags: (file) => `--json --outputFile=${file} --testLocationInResults --bail=0`,
  // A part of the tests would miss the project's floor for coverage.
  selecting: "--coverage=false --runTestsByPath",
  // Another runner may load the files in any way.
  isolates: { unless: /--runner\b|\brunner["']?\s*:/, settings: ["**/jest.config.*", "**/package.json"] },
  mayFindNone: "--passWithNoTests",
  files: ["**/*.test.*", "**/*.spec.*", "**/__snapshots__/**"],
};

/** These hand their arguments to jest. */
export const jestInApp: Runner = {
  ...jest,
  program: /^(react-scripts|craco|react-app-rewired)$/,
  verb: "test",
  needsVerb: true,
};
