import type { Runner } from "./runner.ts";

const SETTINGS = ["**/{vite,vitest}*.{js,cjs,mjs,ts,cts,mts,json}"];

export const vitest: Runner = {
  name: "vitest",
  program: /^vitest$/,
  verb: "run",
  format: "junit",
  extension: "xml",
  unwanted: { valued: /^--(outputFile[.\w]*|bail)$/, bare: /^(--watch|-w|watch|dev|--ui)$/ },
  flags: (file) => `--reporter=default --reporter=junit --outputFile.junit=${file} --bail=0`,
  selecting: "--coverage.enabled=false",
  isolates: {
    unless:
      /--no-(isolate|threads)|\b(isolate|threads)["']?\s*[:= ]\s*(?!true\b)[\w!(]|single-?(Thread|Fork)(?!["']?\s*[:=]\s*false)/i,
    settings: SETTINGS,
  },
  coverage: {
    off: "--coverage.enabled=false",
    isOn: /\bcoverage["']?\s*:\s*\{[^{}]*\benabled["']?\s*:\s*true/,
    // Settings that are imported may hold one too.
    mayHaveFloor:
      /thresholds|\b(lines|branches|functions|statements|100)["']?\s*[:=]|--coverage\.100|mergeConfig|\.\.\.(?!configDefaults|coverageConfigDefaults)\w|\bcoverage["']?\s*(,|:\s*\w)|export\s*\{|--config/,
    settings: SETTINGS,
  },
  mayFindNone: "--passWithNoTests",
  files: ["**/*.test.*", "**/*.spec.*", "**/__snapshots__/**"],
};

/** For settings whose `exclude` replaces the default, and leaves node_modules in. */
export const vitestBesideModules: Runner = {
  ...vitest,
  flags: (file) => `${vitest.flags(file)} --exclude='**/node_modules/**'`,
};
