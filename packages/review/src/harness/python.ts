import type { Change, ChangedPath } from "../repository/change.ts";

const BUILT_IN_FIXTURES =
  /^(cache|cap(fd|sys)(binary)?|caplog|doctest_namespace|monkeypatch|pytestconfig|record_\w+|recwarn|request|subtests|tmp_?(path|dir)(_factory)?|mocker|event_loop)$/;
const HARMLESS = [
  /^$|^\s|^#|^[)\]}]/,
  /^(import [\w., ]+|from [\w.]+ import [\w, (]+\)?)\s*(#.*)?$/,
  /^@(pytest(_asyncio)?\.)?fixture\b/,
  /^(async )?def \w+\(/,
  /^_?[A-Z][A-Z\d_]* = [^(]*$/,
  /^("""|''')/,
];
const HOOKS =
  /\bautouse\b|\bpytest_(?!asyncio\b)\w+|\bcollect_ignore|\bfixture\([^)]*\bname\s*=|\bimport\b.*\bas\b.*\bpytest/;
const DEFINED = /^(?:async )?def (\w+)/;

/** Whether an edit of a conftest.py only adds fixtures that no test gets unasked, and that shadow none. */
export async function onlyAddsFixtures(change: Change, file: ChangedPath): Promise<boolean> {
  const hunks = await change.hunks(file);
  const lines = hunks.flatMap(({ added }) => withoutDocstring(added));
  const continuesOldCode = hunks.some(({ added }) => /^\s/.test(added.find((line) => line.trim() !== "") ?? ""));
  if (continuesOldCode || hunks.some(({ removed }) => removed.some((line) => line.trim() !== ""))) return false;
  if (HOOKS.test(lines.join("\n")) || !lines.every((line) => HARMLESS.some((pattern) => pattern.test(line))))
    return false;
  const names = lines.flatMap((line) => DEFINED.exec(line)?.[1] ?? []);
  if (names.some((name) => BUILT_IN_FIXTURES.test(name))) return false;
  const { base } = change.sources;
  const definers = await base.read(await base.mentioning(names.map((name) => `def ${name}(`)));
  return !definers.some(({ text }) => /\bfixture\b/.test(text));
}

const withoutDocstring = (lines: string[]): string[] =>
  lines
    .join("\n")
    .replace(/^("""|''')[\s\S]*?\1[ \t]*$/m, "")
    .split("\n");

/** The modules of the standard library and of pytest that a program or its tests are likely to load. */
const STANDARD = new Set(
  `_pytest abc argparse array ast asyncio base64 bisect calendar cmath codecs collections concurrent configparser
  contextlib copy csv ctypes dataclasses datetime decimal difflib doctest email enum fnmatch fractions functools glob gzip
  hashlib heapq hmac html http importlib iniconfig inspect io ipaddress itertools json locale logging math mimetypes mock
  multiprocessing numbers operator os pathlib pickle platform pluggy pprint py pytest queue random re secrets shlex shutil
  signal smtplib socket sqlite3 ssl statistics string struct subprocess tarfile tempfile textwrap threading time tomllib
  traceback types typing unicodedata unittest urllib uuid warnings weakref xml zipfile zlib zoneinfo`.split(/\s+/),
);
const REQUIREMENTS = /^(pyproject\.toml|setup\.(py|cfg)|Pipfile|.*requirements.*\.(txt|in))$/;

/** The name under which an added file would be imported in place of a dependency or a standard module. */
export async function shadowedBy({ sources: { base, head } }: Change, path: string): Promise<string | undefined> {
  const [, folder = "", name] =
    /^((?:.*\/)?)(\w+)(?:\/__init__)?\.py$/.exec(path.replace(/\/__init__\.py$/, ".py")) ?? [];
  const isOwn = base.hashOf(`${folder}${name}.py`) ?? base.hashOf(`${folder}${name}`);
  const isOnPath = /^(src\/)?$|(^|\/)tests?\//.test(folder) && !head.hashOf(`${folder}__init__.py`);
  if (name === undefined || isOwn || !isOnPath) return undefined;
  if (STANDARD.has(name)) return name;
  const mentions = await base.mentioning([`import ${name}`, `from ${name}`]);
  const isImported = new RegExp(`^\\s*(import|from) ${name}\\b`, "m");
  if (!(await base.read(mentions.slice(0, 100))).some(({ text }) => isImported.test(text))) return undefined;
  // A module that nothing provides is simply missing, and adding it is how a red test gets fixed.
  const isDeclared = new RegExp(
    `(?<!name\\s?=\\s?)(^|["'\\s])(py|python-)?${name.replaceAll("_", "[-_]")}(?![\\w-])`,
    "im",
  );
  const lists = await base.read([...base.paths].filter((other) => REQUIREMENTS.test(other)));
  return lists.some(({ text }) => isDeclared.test(text)) ? name : undefined;
}
