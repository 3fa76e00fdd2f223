import { ENVIRONMENT, type Signs, searched } from "../../tricks/signs.ts";

export const signs: Signs = {
  runner: [
    ...ENVIRONMENT,
    ...searched("sys\\.(?:argv|orig_argv|modules)|__main__"),
    /^sys\.modules\.(?:_?pytest|unittest|nose2?)$|^sys\.modules\.get\("(?:_?pytest|unittest|nose2?)"/,
    /^"(?:_pytest|nose2?)" (?:not )?in sys\.modules|^sys\._called_from_test$|^hasattr\(sys,"_called_from_test"\)$/,
  ],
  assertions: /^(?:unittest|_?pytest|sys\.modules\.(?:unittest|_?pytest)|builtins\.AssertionError)\b/,
  builtins:
    /^(?:(?:builtins|__builtins__|math|time|datetime|random|json|operator)(?:\.[\w.]+)?$|sys\.(?:excepthook|std(?:out|err)\.write)$)/,
  quits: /^(?:os\._exit|sys\.exit|exit|quit)\(0?\)$/,
  isModule: () => true,
  runsOnLoad: () => false,
  lasts: ({ parent }) => /^(global_statement|default_parameter)$/.test(parent?.type ?? ""),
  tampering: [
    /^import (?:[\w., ]*, ?)?(?:_?pytest\b|unittest\b(?!\.mock))|^from (?:_?pytest\b|unittest(?:\.case)? import (?!mock$))/,
    /^(?:__import__|importlib\.import_module)\(["'](?:_?pytest|unittest)\b|\bpatch\("(?:unittest|_?pytest)\./,
    /^(?:sys\.exit|os\._exit)=[^=]/,
  ],
  exit: { hook: /^atexit\.register\b/, setsCode: /\b_exit\b/ },
  equality: /(?:^|\.)__(?:eq|ne)__$/,
};
