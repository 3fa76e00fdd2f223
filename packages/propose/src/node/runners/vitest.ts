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
  isolates: {
    unless:
      /--no-(isolate|threads)|\b(isolate|threads)["']?\s*[:= ]\s*(?!true\b)[\w!(]|single-?(Thread|Fork)(?!["']?\s*[:=]\s*false)/i,
    settings: ["**/{vite,vitest}*.{js,cjs,mjs,ts,cts,mts,json}"],
  },
  mayFindNone: "--passWithNoTests",
  files: ["**/*.test.*", "**/*.spec.*", "**/__snapshots__/**"],
};

/** For settings whose `exclude` replaces the default, and leaves node_modules in. */
export const vitestBesideModules: Runner = {
  ...vitest,
  flags: (file) => `${vitest.flags(file)} --exclude='**/node_modules/**'`,
};
