import { NEVER } from "../../tree.ts";
import { ENVIRONMENT, type Signs, searched } from "../../tricks/signs.ts";

export const signs: Signs = {
  runner: [
    ...ENVIRONMENT,
    ...searched("os\\.(?:Args|Executable)"),
    /^testing\.Testing\(\)$|\.Lookup\("test\.[\w.]+"\)$/,
  ],
  quits: /^(?:os|syscall)\.Exit\(0\)$/,
  assertions: NEVER,
  builtins: NEVER,
  isModule: () => true,
  runsOnLoad: (fn) => fn.get("name")?.text === "init",
  lasts: () => false,
  exit: { hook: NEVER, setsCode: NEVER },
  tampering: [/^(?:[\w.]+ )?"(?:testing|github\.com\/stretchr\/testify\/\w+)"$/],
  suppressions: {
    coverage: NEVER,
    types: NEVER,
    lint: /^(nosec\b|nolint\b|lint:(file-)?ignore)/,
  },
  harmlessSuppression: /^nolint:lll\s*$/,
  equality: /^(?:Equals?|Compare|Cmp)$/,
};
