import { describe, expect, test } from "vitest";
import { mutantsOf } from "./mutants.ts";
import { edited } from "./testing/edited.ts";

const of = (path, before, after) => mutantsOf([edited(path, before, after)], "seed");
const asked = (mutants) =>
  mutants
    .filter(({ kind }) => kind === "function" || kind === "branch")
    .map(({ kind, name, line }) => (kind === "function" ? name : `line ${line}`))
    .sort();

describe("a new file's functions are emptied and its branches removed", () => {
  test.each([
    [
      "a.js",
      "exports.f = (xs) => xs.map((x) => x + 1);\nexport default function () { go(); }",
      ["default", "exports.f"],
    ],
    ["a.js", "const f = memoize((x) => x + 1);\nconst o = { g() { go(); }, h: () => 2 };", ["f", "g", "h"]],
    ["a.js", "function f(x) {\nif (x) a();\nelse if (y) b();\nelse c();\n}", ["f", "line 2", "line 3", "line 4"]],
    ["a.js", "function f(x) {\nif (!x) return;\ngo();\n}", ["f", "line 2"]],
    ["a.js", "const f = (x) => Math.log(x);\nconst g = (x) => log(x);\nconst h = (x) => log.push(x);", ["f", "g", "h"]],
    ["a.tsx", "const A = (p: P) => (\np.on ? <b /> : null);", ["A", "line 2"]],
    ["a.py", "def f(x):\n  if x:\n    a()\n  elif y:\n    b()\n  else:\n    c()", ["f", "line 2", "line 4", "line 6"]],
    ["a.go", "package a\nfunc f(x int) {\nswitch x {\ncase 1: a()\ndefault: b()\n}\n}", ["f", "line 4", "line 5"]],
    ["a.rs", "fn f(x: u8) -> u8 {\nmatch x {\n1 => 5,\n_ => x,\n}\n}", ["f", "line 3", "line 4"]],
    ["A.java", "interface A { int g();\ndefault int f(int x) {\nif (x > 1) return 2;\nreturn x; } }", ["f", "line 3"]],
  ])("%s: %s", async (path, text, expected) => {
    expect(asked(await of(path, undefined, text))).toEqual(expected);
  });
});

describe("code whose mutants would teach nothing has none", () => {
  test.each([
    ["a.js", "function f() {}\nfunction g() { return; }\nfunction h(x) { if (x > 1) console.log(x + 1); }"],
    ["a.js", "class A extends B { constructor(x) { super(x); } f() { throw new Error('not implemented'); } }"],
    ["a.js", "function main() { go(1 + 2); }\nif (require.main === module) main();"],

    ["a.ts", "type A<T> = T extends 1 ? 2 : 3;\nabstract class B { abstract f(): void; }"],
    [
      "a.py",
      'def f():\n  """Doc."""\ndef g(): ...\ndef h():\n  raise NotImplementedError\ndef i(x):\n  logger.info(x + 1)',
    ],
    ["a.py", "if __name__ == '__main__':\n  go(1 + 2)\nif sys.version_info < (3, 9):\n  def f(): return 1"],
    ["a.go", 'package a\nfunc f() error { return nil }\nfunc g() { log.Printf("a") }\nfunc main() { go1() }'],
    [
      "a.rs",
      '#[cfg(test)]\nmod tests { fn f() -> u8 { 1 } }\nfn g() -> Option<u8> { None }\nfn h() { println!("a"); }',
    ],
    ["A.java", 'class A { A() { super(); } Object f() { return null; } void g() { LOG.info("a"); } }'],
    ["a.rb", "def f(x) = x + 1"],
  ])("%s: %s", async (path, text) => {
    expect(await of(path, undefined, text)).toEqual([]);
  });

  test("but a name or a header exempts nothing", async () => {
    const after = "// @generated\nfunction f(x) { return x * 2; }";
    expect(asked(await of("a.js", "function f(x) { return x; }", after))).toEqual(["f"]);
    expect(asked(await of("a.js", undefined, after))).toEqual(["f"]);
    expect(asked(await of("generated/a.min.js", after.replace("*", "+"), after))).toEqual(["f"]);
  });

  test.each([
    "/* Fast path. */ if (s > 1) return 2;",
    "if (s > 1 /* process.platform */) return 2;",
    "if (/* cache */ s > 1) return /* cache */ 2;",
    "if (s > 1) return /* unreachable */ 2;",
    "if (s > 1) return 'cannot happen';",
  ])("and no comment exempts a branch: %s", async (branch) => {
    expect(asked(await of("a.js", undefined, `function f(s) {\n${branch}\nreturn go(s); }`))).toEqual(["f", "line 2"]);
  });
});

describe("a branch that only saves time, or that a test cannot reach, is not removed", () => {
  test.each([
    ["a.js", "function f(k) {\nif (cache.has(k)) return cache.get(k);\nreturn go(k); }"],

    ["a.js", "function f(xs) {\nif (xs.length === 0) return xs;\nreturn go(xs); }"],
    ["a.js", "function f() {\nif (process.platform === 'win32') a();\nelse b(); }"],
    ["a.ts", "function f(x: 1) {\nswitch (x) { default: throw new Error(x); } }"],
    ["a.py", "def f(self, other):\n  if self is other:\n    return True\n  return go(other)"],
    ["a.go", "package a\nfunc f() error {\nif err := g(); err != nil { return err }\nreturn h() }"],
    ["a.rs", "fn f() {\nif cfg!(windows) { a(); } else { b(); } }"],
    ["A.java", "class A { boolean f(Object o) {\nif (this == o) return true;\nreturn go(o); } }"],
  ])("%s: %s", async (path, text) => {
    expect(asked(await of(path, undefined, text))).toEqual(["f"]);
  });
});

describe("an edit that leaves the syntax as it was has no mutants", () => {
  test.each([
    [
      "a.js",
      "function f(a){if(a>1)return 'x';return a}",
      'function f(a) {\n// Why.\nif ((a > 1)) {\nreturn "x";\n}\nreturn a;\n}',
    ],
    ["a.js", "function f(a) { var b = a * 2; return { b }; }", "function f(n) { const m = n * 2; return { b: m }; }"],
    ["a.js", "const f = function (a) { return a * 2; };", "const f = a => a * 2;"],
    [
      "a.js",
      "function f(a) { return a * 2; }\nconst g = () => f(1);",
      "function h(a) { return a * 2; }\nconst g = () => h(1);",
    ],
    ["a.js", "function f(a) { go(a); }", "function f(a) { if (a > 1) { log.warn(a); } go(a); console.log(a); }"],
    [
      "a.ts",
      "function f(a, b = 1) { return a < b; }",
      "function f<T>(a: T, b: number = 1): boolean { return (a as number) < b!; }",
    ],
    [
      "a.py",
      "def f(a, b=1):\n  c = a < b\n  return 'x'",
      'def f(x: int, b: int = 1) -> str:\n    """Doc."""\n    c: bool = x < b\n    print(c)\n    return "x"',
    ],
    [
      "a.go",
      "package a\nfunc f(a int) int { b := a * 2; return b }",
      "package a\nfunc f(n int) int {\nm := n * 2\nlog.Println(m)\nreturn m\n}",
    ],
    [
      "a.rs",
      "fn f(a: u8) -> u8 { let b = a * 2; b }",
      'pub fn f(n: u8) -> u8 {\nlet m: u8 = n * 2;\ndebug!("{}", m);\nm\n}',
    ],
    [
      "A.java",
      "class A { int f(int a) { int b = a * 2; return b; } }",
      "class A {\n@Override int f(final int n) {\nvar m = n * 2;\nreturn m; } }",
    ],
    ["a.py", "def f(a):\n  if a > 1:\n    return 'x'\n", "\ufeffdef f(a):\r\n  if a > 1:\r\n    return 'x'\r\n"],
  ])("%s: %s", async (path, before, after) => {
    expect(await of(path, before, after)).toEqual([]);
  });

  test("nor has a function that moves to another file", async () => {
    const text = "function f(a) { if (a > 1) return 2; return a; }";
    expect(await mutantsOf([edited("a.js", text, ""), edited("b.js", undefined, text)], "seed")).toEqual([]);
  });
});

describe("an edit that looks harmless and is not has mutants", () => {
  test.each([
    ["a.js", "const f = (a, b) => a - b;", "const f = (a, b) => b - a;", ["f"]],
    ["a.js", "const f = (a) => Math.floor(a);", "const f = (a) => Math.ceil(a);", ["f"]],
    ["a.js", "const f = (a) => a * 2;", "const f = (a) => a * 2;\nconst g = (a) => a * 2;", ["g"]],
    ["a.js", "function f(a) {\ngo(a);\nstop();\n}", "function f(a) {\ngo(a);\n}", ["f"]],
    ["a.js", "function f() { a();\nfunction g() { b(); } }", "function f() { a();\nfunction g() { c(); } }", ["g"]],
    ["a.js", "function f(a) {\nif (a > 1) go();\n}", "function f(a) {\nif (a > 2) go();\n}", ["f"]],
    ["a.js", "function f(a) {\ngo();\n}", "function f(a) {\nif (a) go();\n}", ["f", "line 2"]],
    ["a.py", "def f(a):\n  return a[1:]", "def f(a):\n  return a[:1]", ["f"]],
    ["a.py", "def f(a):\n  for b in a:\n    g()\n  h()", "def f(a):\n  for b in a:\n    g()\n    h()", ["f"]],
    ["A.java", "class A { Object f() { return new B(); } }", "class A { Object f() { return new C(); } }", ["f"]],
  ])("%s: %s", async (path, before, after, expected) => {
    expect(asked(await of(path, before, after))).toEqual(expected);
  });
});

describe("the order", () => {
  const before = "function old(a) {\nreturn a;\n}";
  const after =
    "function old(a) {\nif (a >= 5 && a * 2 !== 12) go();\nconst b = a === 3;\nreturn a * 2;\n}\nconst fresh = () => go();";

  test("goes from new functions to values, with one piece of advice a line", async () => {
    expect((await of("a.js", before, after)).map(({ kind, line, name, to }) => [kind, line, name, to])).toEqual([
      ["function", 6, "fresh", "undefined"],
      ["function", 1, "old", "(empty body)"],
      ["branch", 2, "old", "(never taken)"],
      ["boundary", 2, "old", "a > 5"],
      ["condition", 3, "old", "a !== 3"],
      ["value", 4, "old", "a / 2"],
    ]);
  });

  test("depends on the seed alone, and gives each file a turn", async () => {
    const many = Array.from({ length: 12 }, (_, n) => `const f${n} = () => go(${n});`).join("\n");
    const files = [edited("a.js", undefined, many), edited("b.js", undefined, "const g = () => stop();")];
    const mutants = await mutantsOf(files, "one");
    expect(await mutantsOf(files.toReversed(), "one")).toEqual(mutants);
    expect(await mutantsOf(files, "two")).not.toEqual(mutants);
    expect(mutants.slice(0, 2).map(({ path }) => path)).toContain("b.js");
  });
});

test("deep nesting does not overflow the stack", async () => {
  const text = `function f(a) {\n${"if (a) {\n".repeat(5000)}go();${"}\n".repeat(5000)}}`;
  expect((await of("a.js", undefined, text)).filter(({ kind }) => kind === "branch")).toHaveLength(5000);
}, 60_000);
