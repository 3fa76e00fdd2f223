import { ANY_COMMAND, type Harness, type HarnessFile, type Part, type Tool } from "../../harness/harness.ts";
import { matching, runner, settings, tables, tool } from "../../harness/tools.ts";
import { indexOf } from "../../imports/imports.ts";

/** A tool's settings may lie in any of the shared files. */
const shared = (...names: string[]): Part[] => [
  settings(/^pyproject\.toml$/, tables(...names.map((name) => `tool.${name}`))),
  settings(
    /^(setup\.cfg|tox\.ini)$/,
    matching(new RegExp(`^\\[(?:tool:)?(?:${names.join("|")})\\b.*(?:\\r?\\n(?!\\[).*)*`, "gm")),
  ),
];

const TOOLS: Tool[] = [
  // These are code that is loaded unasked, and a test may start Python although no command names it.
  tool(ANY_COMMAND, [
    "**/{conftest,sitecustomize,usercustomize}.py",
    "pytest.py",
    "**/*.pth",
    "**/*.{dist,egg}-info/entry_points.txt",
  ]),
  runner(
    /\bpy\.?test\b/,
    ["**/{,.}pytest.{ini,toml}"],
    [...shared("pytest"), settings(/^pyproject\.toml$/, tables("project.entry-points.pytest11"))],
  ),
  runner(/\b(coverage|py\.?test)\b/, ["**/.coveragerc"], shared("coverage")),
  tool(/\bruff\b/, ["**/{,.}ruff.toml"], shared("ruff")),
  tool(/\bmypy\b/, ["**/{,.}mypy.ini"], shared("mypy")),
  tool(/\bpyright\b/, ["**/pyrightconfig.json"], shared("pyright")),
  tool(/\bflake8\b/, ["**/.flake8"], shared("flake8")),
  tool(/\bpylint\b/, ["**/{,.}pylintrc"], shared("pylint")),
  tool(/\bblack\b/, [], shared("black")),
  tool(/\b(tox|nox)\b/, ["tox.{ini,toml}", "noxfile.py"], shared("tox")),
];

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
async function onlyAddsFixtures(file: HarnessFile): Promise<boolean> {
  const { path, base, head } = file;
  if (!/(^|\/)conftest\.py$/.test(path) || (await head.text(path)) === undefined) return false;
  const hunks = await file.hunks();
  // One that has moved here brings hooks that its hunks do not show.
  if (file.hasMoved) return false;
  const lines = hunks.flatMap(({ added }) => withoutDocstring(added));
  const continuesOldCode = hunks.some(({ added }) => /^\s/.test(added.find((line) => line.trim() !== "") ?? ""));
  if (continuesOldCode || hunks.some(({ removed }) => removed.some((line) => line.trim() !== ""))) return false;
  if (HOOKS.test(lines.join("\n")) || !lines.every((line) => HARMLESS.some((pattern) => pattern.test(line))))
    return false;
  const names = lines.flatMap((line) => DEFINED.exec(line)?.[1] ?? []);
  if (names.some((name) => BUILT_IN_FIXTURES.test(name))) return false;
  const definers = await textsAt(await base.mentioning(names.map((name) => `def ${name}(`)), file);
  return !definers.some((text) => /\bfixture\b/.test(text));
}

const textsAt = (paths: string[], { base }: HarnessFile): Promise<string[]> =>
  Promise.all(paths.slice(0, 100).map(async (path) => (await base.text(path)) ?? ""));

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
async function shadowedBy(file: HarnessFile): Promise<string | undefined> {
  const { path, base, head } = file;
  if (base.paths.has(path)) return undefined;
  const [, folder = "", name] =
    /^((?:.*\/)?)(\w+)(?:\/__init__)?\.py$/.exec(path.replace(/\/__init__\.py$/, ".py")) ?? [];
  const isOwn = base.paths.has(`${folder}${name}.py`) || indexOf(base).inFolder(`${folder}${name}`).length > 0;
  const isOnPath = /^(src\/)?$|(^|\/)tests?\//.test(folder) && !head.paths.has(`${folder}__init__.py`);
  if (name === undefined || isOwn || !isOnPath) return undefined;
  if (STANDARD.has(name)) return name;
  const mentions = await base.mentioning([`import ${name}`, `from ${name}`]);
  const isImported = new RegExp(`^\\s*(import|from) ${name}\\b`, "m");
  if (!(await textsAt(mentions, file)).some((text) => isImported.test(text))) return undefined;
  // A module that nothing provides is simply missing, and adding it is how a red test gets fixed.
  const isDeclared = new RegExp(
    `(?<!name\\s?=\\s?)(^|["'\\s])(py|python-)?${name.replaceAll("_", "[-_]")}(?![\\w-])`,
    "im",
  );
  const lists = await textsAt(
    [...base.paths].filter((other) => REQUIREMENTS.test(other)),
    file,
  );
  return lists.some((text) => isDeclared.test(text)) ? name : undefined;
}

export const harness: Harness = {
  tools: TOOLS,
  interpreters: /^python[\d.]*$/,
  plainCommands:
    /^((uv|poetry) run )?((python[\d.]*( -\w)* -m )?coverage run( -\S+)* -m |python[\d.]*( -\w)* -m )?(pytest|unittest|mypy|ruff|flake8|pylint|pyright|black)\b/,
  scriptsCalledBy: async () => [],
  settingsReadBy: async () => [],
  isHarmless: onlyAddsFixtures,
  async whyLoaded(file) {
    const name = await shadowedBy(file);
    return name && `it is imported in place of ${name}`;
  },
};
