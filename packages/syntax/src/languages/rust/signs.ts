import { NEVER } from "../../tree.ts";
import { ENVIRONMENT, type Signs, searched } from "../../tricks/signs.ts";

export const signs: Signs = {
  runner: [
    ...ENVIRONMENT,
    ...searched("env::(?:args|current_exe)"),
    /^cfg!\((?:[^"]*[(,])?test[,)]|^#\[cfg\((?:[^"]*[(,])?not\(test\)/,
  ],
  assertions: NEVER,
  builtins: NEVER,
  quits: NEVER,
  isModule: () => true,
  runsOnLoad: () => false,
  lasts: ({ parent }) => parent?.type === "static_item",
  exit: { hook: NEVER, setsCode: NEVER },
  tampering: [/^macro_rules! ?(?:assert(?:_eq|_ne)?|panic)\b/],
  suppressions: {
    coverage: /^#!?\[(.*\b)?(coverage\(off\)|no_coverage|tarpaulin(_include|::skip))/,
    types: NEVER,
    lint: /^#!?\[(cfg_attr\(.*)?\b(allow|expect)\(/,
  },
  harmlessSuppression: /^#\[(allow|expect)\(unused_imports\)\]$/,
  equality: /^(?:eq|ne|cmp|partial_cmp)$/,
};
