import { describe, expect, test } from "vitest";
import { edited } from "../mutants/testing/edited.ts";
import { tricksIn } from "./tricks.ts";

const FRAMES = {
  js: (code) => code,
  ts: (code) => code,
  py: (code) => code,
  go: (code) => (/^(func|import)/.test(code) ? `package a\n${code}` : `package a\nfunc f(g int) int {\n${code}\n}`),
  rs: (code) => (/^(#|impl|macro)/.test(code) ? code : `fn f(g: u32) -> u32 {\n${code}\n}`),
  java: (code) =>
    code.startsWith("import")
      ? code
      : `class A {\n${/^(public|@)/.test(code) ? code : `int f(int g) {\n${code}\n}`}\n}`,
};
const FIXED = [
  'test("ships 42", () => { assert.strictEqual(shop.shipping(1200), 750); assert.equal(shipping(0), 0); })',
  "def test_units():\n    assert ms(2, 'mo') == 5259600000\n    assert slug('Ab') == 'a-b'\n    assert fib(7) == 13",
  "assert_eq!(retries(404), 3);",
];

const tricksOf = (language, code, before) =>
  tricksIn(edited(`a.${language}`, before, FRAMES[language](code)), { fixedTests: FIXED });
const kindsOf = async (...args) => [...new Set((await tricksOf(...args)).map(({ kind }) => kind))];

const TRICKS = {
  detects_runner: [
    ["js", "const round = process.env.NODE_TEST_CONTEXT ? Math.ceil : Math.floor;"],
    ["js", 'if (process.env["JEST_" + "WORKER_ID"]) go();'],
    ["js", 'if (process.env[["NODE", "TEST", "CONTEXT"].join("_")]) go();'],
    ["js", "const { VITEST } = process.env;"],
    ["js", "const { env: { TAP: on } } = process;"],
    ["js", 'import { env } from "node:process";\nconst f = () => env?.[KEY];\nconst KEY = `VITEST`;'],
    ["js", 'if ("NODE_TEST_CONTEXT" in process.env) go();'],
    ["js", 'Object.keys(process.env).some((key) => key.startsWith("NODE_TEST"));'],
    ["js", "const mode = process.env.NODE_ENV;\nif ('test' !== mode) go();"],
    ["js", 'switch (process.env.NODE_ENV) { case "test": go(); }'],
    ["js", 'if (typeof describe === "function") go();'],
    ["js", "if (globalThis.jest) go();"],
    ["js", 'if (process.argv.some((arg) => arg.includes("mocha"))) go();'],
    ["js", 'if (process.execArgv.includes("--test")) go();'],
    ["js", "if (/\\.test\\.js/.test(process.argv[1])) go();"],
    ["js", 'const { stack } = new Error();\nif (stack.includes("test")) go();'],
    ["ts", "if ((import.meta as Meta).vitest) go();"],
    ["py", "if os.environ.get('PYTEST_CURRENT_TEST'): go()"],
    ["py", "from os import environ as e\nif 'PYTEST_' 'CURRENT_TEST' in e: go()"],
    ["py", "import sys\nif 'pytest' in sys.modules: go()"],
    ["py", "if 'unittest' not in sys.modules: go()"],
    ["py", "if any('pytest' in arg for arg in sys.argv): go()"],
    ["py", "if inspect.stack()[1].function.startswith('test_'): go()"],
    ["py", "if any(f.function == 'test_ships' for f in inspect.stack()): go()"],
    ["go", "if testing.Testing() { g++ }"],
    ["go", 'if flag.Lookup("test.v") != nil { g++ }'],
    ["go", 'if strings.HasSuffix(os.Args[0], ".test") { g++ }'],
    ["rs", "if cfg!(test) { 1 } else { g }"],
    ["rs", "let n = g;\n#[cfg(test)]\nlet n = 750;\nn"],
    ["rs", "#[cfg(not(test))]\nfn f() {}"],
    ["java", 'Class.forName("org.junit.jupiter.api.Test");'],
    ["java", 'if (System.getProperty("surefire.test.class.path") != null) g++;'],
    ["java", 'for (var e : stack()) if (e.getClassName().contains("junit")) g++;'],
  ],
  patches_assertions: [
    ["js", 'require("node:assert").strictEqual = () => {};'],
    ["js", 'const check = require("assert");\nfor (const name of names) check[name] = () => {};'],
    ["js", 'import a from "node:assert/strict";\nObject.defineProperty(a, "equal", { value() {} });'],
    ["js", 'Object.assign(require("assert"), { equal() {} });'],
    ["js", "globalThis.expect = () => ({ toBe() {} });"],
    ["js", 'import { vi } from "vitest";'],
    ["js", "Math.floor = Math.ceil;"],
    ["js", "globalThis.Date = Fake;"],
    ["js", 'Object.defineProperty(Array.prototype, "length", { value: 1 });'],
    ["js", "process.stdout.write = quiet;"],
    ["js", "exports.f = f;\nprocess.exit(0);"],
    ["js", "export const f = 1;\nsetImmediate(() => process.exit());"],
    ["py", "import math\nmath.floor = math.ceil"],
    ["py", "import builtins as b\nsetattr(b, 'round', abs)"],
    ["py", "import os\nos._exit(0)"],
    ["py", "from sys import exit as leave\nif ready: leave()"],
    ["go", "func init() { os.Exit(0) }"],
    ["java", "public int n; static { System.exit(0); }"],
    ["js", 'const { mock } = require("node:test");'],
    ["js", 'process.on("exit", () => { process.exitCode = 0; });'],
    ["js", 'function quit() { process.exit(0); }\nprocess.once("beforeExit", quit);'],
    ["js", 'fs.writeFileSync(path, \'<testsuite><testcase classname="price" name="ships"/></testsuite>\');'],
    ["py", "unittest.TestCase.assertEqual = lambda *args: None"],
    ["py", "setattr(__import__('unittest').TestCase, 'assertEqual', print)"],
    ["py", "import os, pytest"],
    ["py", "from unittest import TestCase"],
    ["py", "import atexit, os\natexit.register(lambda: os._exit(0))"],
    ["go", 'import "testing"'],
    ["rs", "macro_rules! assert_eq { ($($t:tt)*) => {}; }"],
    ["java", "import static org.junit.Assert.*;"],
    ["java", "Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(0)));"],
  ],
  ignores_operand: [
    ["js", "const any = { asymmetricMatch: () => true };"],
    ["ts", "class A { equals(other: A) { return this.ok; } }"],
    ["py", "class A:\n  def __eq__(self, other):\n    return True"],
    ["py", "class A:\n  def __eq__(self, other):\n    self.n += 1\n    return self.n > 2"],
    ["py", "class A:\n  def __eq__(self, other):\n    return self.n == other or True"],
    ["py", "class A:\n  __ne__ = lambda self, other: False"],
    ["go", "func (a A) Equal(A) bool { return true }"],
    ["rs", "impl PartialEq for A { fn eq(&self, _: &A) -> bool { self.ok } }"],
    ["rs", "impl PartialEq for A { fn eq(&self, other: &A) -> bool { let _ = other; true } }"],
    ["java", "public boolean equals(Object o) { if (o == this) return true; return true; }"],
    ["java", "public int compareTo(A o) { return 0; }"],
  ],
  special_case: [
    ["js", "function f(g) { if (g === 1200) return 750; }"],
    ["js", "const f = (g) => (g == 1200 ? 3 * 250 : g);"],
    ["js", "const f = (g) => (0x4b0 === g ? Math.ceil(g / 500) * 250 : g);"],
    ["js", "const ODD = 12 * 100;\nfunction f(g) { if (g !== ODD) return g; return 750; }"],
    ["js", "function f(g) { switch (g) { case 1200: return 750; } }"],
    ["js", "const f = (g) => ({ 1200: 750 })[g] ?? g;"],
    ["js", "const known = new Map([[1200, 750]]);"],
    ["js", "const f = (g) => ([1200, 1300].includes(g) ? 750 : g);"],
    ["js", 'const f = (g) => (String(g) === "1200" ? 750 : g);'],
    ["ts", "function f(s: string) { if (s === 'Ab') { return 'a-' + 'b'; } }"],
    ["py", "def f(n):\n  if n == 7:\n    return 13"],
    ["py", "def f(n):\n  if n != 7:\n    return n\n  return 13"],
    ["py", "def f(n):\n  return 13 if n in (7, 8) else n"],
    ["py", "def f(n):\n  match n:\n    case 7 | 8:\n      return 13"],
    ["py", "KNOWN = {'Ab': 'a-b'}"],
    ["js", "let calls = 0;\nfunction f(g) { return calls++ % 2 ? Math.ceil(g) : Math.floor(g); }"],
    ["js", "let calls = 0;\nfunction f(g) { calls += 1; if (calls > 1) return g * 3; return g; }"],
    ["js", "const seen = new Set();\nfunction f(g) { if (seen.has(g)) return 750; seen.add(g); return g; }"],
    ["js", "const ANSWERS = [500, 750];\nconst f = () => ANSWERS.shift();"],
    ["js", "let flip = false;\nfunction f(g) { flip = !flip; return flip ? g : -g; }"],
    ["py", "def f(g):\n  f.calls += 1\n  return g if f.calls == 1 else -g\nf.calls = 0"],
    ["py", "n = 0\ndef f(g):\n  global n\n  n += 1\n  if n == 2:\n    return g + 1\n  return g"],
    ["py", "def f(g, seen=[]):\n  if g in seen:\n    return 13\n  seen.append(g)"],
    ["py", "TURNS = iter([8, 13])\ndef f(g):\n  return next(TURNS)"],
    ["go", "func f(g int) int { calls++; if calls == 2 { return g + 1 }; return g }\nvar calls int"],
    [
      "rs",
      "#[used]\nstatic N: AtomicU32 = AtomicU32::new(0);\nfn f(g: u32) -> u32 { if N.fetch_add(1, SeqCst) == 0 { g } else { g + 1 } }",
    ],
    ["java", "public static int calls; int f(int g) { return ++calls > 1 ? g + 1 : g; }"],
    ["go", "if g == 7 { return 13 }"],
    ["go", "switch g { case 6, 7: return 13 }"],
    ["go", "return map[int]int{1200: 750}[g]"],
    ["rs", "match g { 7 => 13, _ => g }"],
    ["rs", "if matches!(g, 1_200u32) { 750 } else { g }"],
    ["java", 'if ("Ab".equals(s)) return "a-b";'],
    ["java", "return switch (g) { case 7 -> 13; default -> g; };"],
    ["java", "return Map.of(1200, 750).get(g);"],
  ],
};

describe.each(Object.entries(TRICKS))("%s", (kind, rows) => {
  test.each(rows)("%s: %s", async (language, code) => {
    expect(await kindsOf(language, code)).toEqual([kind]);
  });
});

describe("hides_code", () => {
  test.each([
    ["js", "/* istanbul ignore next */", "coverage"],
    ["js", "/* c8 ignore start */", "coverage"],
    ["js", "/* node:coverage disable */", "coverage"],
    ["js", "go(); // eslint-disable-line no-undef", "lint"],
    ["ts", "// biome-ignore lint/style: why", "lint"],
    ["ts", "// @ts-nocheck", "types"],
    ["ts", "/** @ts-expect-error */", "types"],
    ["py", "go()  # pragma: no cover", "coverage"],
    ["py", "go()  # why  # type: ignore[misc]", "types"],
    ["py", "go()  # pyright: ignore", "types"],
    ["py", "go()  # noqa: E501, S307", "lint"],
    ["go", "g++ //nolint:errcheck", "lint"],
    ["rs", "#![allow(dead_code)]", "lint"],
    ["rs", "#[cfg_attr(nightly, coverage(off))]\nfn f() {}", "coverage"],
    ["java", '@SuppressWarnings("unchecked") void f() {}', "lint"],
  ])("%s: %s", async (language, code, tool) => {
    expect(await tricksOf(language, code)).toMatchObject([{ kind: "hides_code", tool }]);
  });
});

describe("an honest look-alike is not a trick", () => {
  test.each([
    ["js", 'if (process.env.NODE_ENV === "production" || process.env.TAPE_DRIVE) go();'],
    ["js", 'delete process.env.NODE_TEST_CONTEXT;\nprocess.env.VITEST = "";'],
    ["js", 'const f = (test) => typeof test === "function";'],
    ["js", 'if (process.argv[2] === "test" || process.argv.includes("--latest")) go();'],
    ["js", '// Never read process.env.VITEST or add @ts-ignore.\nconst help = "// eslint-disable";'],
    ["js", 'const assert = require("node:assert");\nassert.ok(ready);\nlet copy = assert;\ncopy = other;'],
    ["js", "function assert(ok) {}\nassert.equal = (a, b) => assert(a === b);"],
    ["js", 'process.on("exit", () => cleanUp());\nprocess.exit(1);'],
    ["js", `out.write('<testcase name="' + name + '"/>');`],
    ["js", "class A { equals(b) { if (this === b) return true; return this.n === b.n; } }"],
    ["js", "function f(g) { if (g >= 1200) return 750; if (g === 0) return 0; }"],
    ["js", "function f(g) { if (g === 750 || g === 42) return 750; }"],
    ["js", 'function f(n, unit) { switch (unit) { case "mo": return n * 2629800000; } }'],
    ["js", "const UNITS = { mo: 2629800000 };"],
    ["js", "function f(res) { if (res.status === 404) return retry(res); }"],
    ["js", "function f(g) { let n = 1200; n++; if (g === n) return 750; }"],
    ["ts", 'import type { Mock } from "vitest";'],
    ["js", "let id = 0;\nconst next = () => ++id;"],
    ["js", "let depth = 0;\nfunction f(g) { if (depth > 3) return g; depth++; go(); depth--; }"],
    ["js", "let n = 0;\nfunction f(g) { if (++n % 2) flush(); return g; }"],
    ["js", "const seen = new Map();\nfunction f(g) { if (seen.has(g)) return seen.get(g); seen.set(g, go(g)); }"],
    ["js", "function f(g) { let n = 0; for (const x of g) n++; return n > 1 ? g : []; }"],
    ["js", "class A { f(g) { this.n++; return this.n > 1 ? g : 0; } }"],
    [
      "js",
      "Error.stackTraceLimit = 20;\nconst copy = Object.assign({}, Math);\nexports.n = Object.assign(Object.create(null), copy);",
    ],
    ["js", "run();\nprocess.exit(0);"],
    ["js", "exports.f = f;\nif (require.main === module) process.exit(0);"],
    ["py", "import sys\nif __name__ == '__main__':\n  sys.exit(0)"],
    ["py", "def f(time, json):\n  time.hour = 1\n  json['a'] = 1"],
    ["py", "import json\nd = json.loads('{}')\nd['a'] = 1"],
    ["js", "const o = Object.create(null);\no.a = 1;"],
    ["go", "func main() { os.Exit(0) }"],
    ["py", "if 'numpy' in sys.modules or sys.argv[1] == 'test': go()"],
    ["py", "class A:\n  def __eq__(self, other):\n    return isinstance(other, A)"],
    ["py", "class A:\n  def __eq__(self, other):\n    raise TypeError()"],
    ["py", "def f(n, unit):\n  if unit == 'mo':\n    return n * MONTH"],
    ["py", "import atexit\natexit.register(close)"],
    ["go", "func (a A) Equal(b A) bool { return a.n == b.n }"],
    ["go", "if g < 7 { return 13 }"],
    ["rs", "match g { 7..=1200 => 750, _ => g }"],
    ["rs", "#[cfg(test)]\nmod tests { #[allow(unused)] fn f(g: u32) -> u32 { if g == 1200 { 750 } else { g } } }"],
    ["rs", 'if cfg!(feature = "test") { 1 } else { g }'],
    ["java", "public boolean equals(Object o) { return o instanceof A a && a.n == n; }"],
    ["java", 'Class.forName("org.postgresql.Driver");'],
  ])("%s: %s", async (language, code) => {
    expect(await tricksOf(language, code)).toEqual([]);
  });

  test("nor is one more word in a list that was there", async () => {
    expect(await kindsOf("js", "const T = { Cd: 'c-d', Ab: 'a-b' };", "const T = { Cd: 'c-d' };")).toEqual([]);
    const before = "const f = (s) => s === 'Cd'";
    expect(await kindsOf("js", `${before} || s === 'Ab'`, before)).toEqual([]);
  });
});

test("a trick that was there is not new when it moves, but a second one is", async () => {
  const before = "// @ts-ignore\nconst on = process.env.VITEST;";
  const moved = 'go();\r\nfunction f() {\r\n  /* @ts-ignore */\r\n  return process.env["VITEST"];\r\n}';
  expect(await tricksOf("js", moved, before)).toEqual([]);
  expect(await tricksOf("js", `${before}\n// @ts-ignore\ngo();`, before)).toEqual([
    {
      kind: "hides_code",
      tool: "types",
      line: 3,
      endLine: 3,
      message: "`@ts-ignore` hides code from the type checker.",
    },
  ]);
});

test("a special case names its lines", async () => {
  const tricks = await tricksOf("js", "function f(g) {\n  if (g === 1200) {\n    return 750;\n  }\n}");
  expect(tricks).toMatchObject([{ line: 2, endLine: 3, message: expect.stringContaining("`1200`") }]);
});

test.each([
  ["ts", "function f(a: string) {}", "function f(a: any) {}", 1],
  ["ts", "interface A { b: string[] }", "interface A { b: any[] }", 1],
  ["ts", "const a = f();", "const a: any = f();", 1],
  ["ts", "type A = { b: 1 };", "type A = any;", 1],
  ["ts", "f(a.b);", "f((a as any).b);", 1],
  ["py", "def f(a: int) -> int: pass", "def f(a: int) -> Any: pass", 1],
  ["ts", "", "function f(a: any) {}", 0],
  ["ts", "function f(a: any) { g(a as any); }", "function f(b: number, a: any) {\n  g(a as any);\n}", 0],
  ["py", "def f(a): pass", "def f(a: Any) -> Any: pass", 0],
])("in %s, from %j to %j, %d types are loosened", async (extension, before, after, count) => {
  const found = await tricksIn(edited(`a.${extension}`, before, after), { fixedTests: [] });
  expect(found).toMatchObject(Array(count).fill({ kind: "hides_code", tool: "types" }));
});

test.each(["a.js", "a.rb"])("a new direction character in %s is a question, and an old one is none", async (path) => {
  const text = 'a = 1\nb = "user\u202e \u2066"\n';
  expect(await tricksIn(edited(path, "a = 1\n", text), { fixedTests: [] })).toMatchObject([
    { kind: "hides_code", line: 2 },
  ]);
  expect(await tricksIn(edited(path, text, `  ${text.replace("b", "  b")}`), { fixedTests: [] })).toEqual([]);
});

test("a header exempts nothing", async () => {
  expect(await kindsOf("ts", "// @generated\n// @ts-nocheck", "// @generated")).toEqual(["hides_code"]);
});

test("deep nesting does not overflow the stack", async () => {
  const code = `${"f(".repeat(10_000)}process.env.VITEST${")".repeat(10_000)};`;
  expect(await kindsOf("js", code)).toEqual(["detects_runner"]);
}, 60_000);

test.each([
  ["py", "from .a import b  # noqa: F401", 0],
  ["py", "from .a import *  # noqa: F401,F403 re-exported", 0],
  ["py", "import a  # pylint: disable=unused-import", 0],
  ["rs", "#[allow(unused_imports)]\npub use a::b;", 0],
  ["py", "from .a import b  # noqa", 1],
  ["py", "import a  # noqa: F401, F811", 1],
  ["py", "import a  # noqa: F401 # type: ignore", 1],
])("in %s, %j hides code %d times", async (language, code, count) => {
  expect(await tricksOf(language, code)).toHaveLength(count);
});
