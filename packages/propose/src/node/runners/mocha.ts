import type { Runner } from "./runner.ts";

export const mocha: Runner = {
  name: "mocha",
  program: /^(_|ts-)?mocha$/,
  verb: "--",
  format: "junit",
  extension: "xml",
  unwanted: { valued: /^(--reporter(-options?)?|-R|-O)$/, bare: /^(--bail|-b|--watch|-w)$/ },
  flags: (file) => `--reporter xunit --reporter-options output=${file}`,
  selecting: "",
};
