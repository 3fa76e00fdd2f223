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
  suppressions: {
    coverage: /^pragma:? ?no ?(cover|branch)/i,
    types:
      /^((type|pyright|ty|pyrefly): ?ignore|mypy: ?(ignore-errors|disable-error-code)|pyright: ?\w+ ?= ?false|pytype: ?disable|pyre-(ignore|fixme)|@(typing\.)?no_type_check\b)/,
    lint: /^(((flake8|ruff): ?)?(noqa|NOQA)\b|pylint: ?(disable|skip-file)|nosec\b)/,
  },
  harmlessSuppression:
    /^(((flake8|ruff): ?)?noqa: ?((F40[13]|E402|E501|I001)\b[, ]*)+(?![A-Z]+\d|[, ])|pylint: ?disable ?= ?((unused-import|(unused-)?wildcard-import|line-too-long|wrong-import-\w+)[, ]*)+$|pyright: ?ignore ?\[reportUnusedImport\])/i,
  equality: /(?:^|\.)__(?:eq|ne)__$/,
};
