import { expect, test } from "vitest";
import { testRangesOf, withTestsOf } from "./inline.ts";
import { outlineOf } from "./outline.ts";

const spell = ({ suites, title, line, endLine, skipped, only }) =>
  `${[...suites, title].join(" > ")} ${line}-${endLine}${skipped ? " skipped" : ""}${only ? " only" : ""}`;

test.each([
  [
    "a.ts",
    'import { it as check } from "vitest";\ndescribe.skip("s", () => {\n  check("a", async () => {\n    expect(await import("./b")).toBe("x.txt");\n  });\n});\nfor (const n of [1, 2]) it.only("n" + n, () => require("./c"));',
    ["s > a 3-5 skipped", '"n" + n 7-7 only'],
    ["vitest", "./b", "./c"],
  ],
  [
    "a.py",
    'import pytest\nfrom . import b\nclass TestS:\n    @pytest.mark.skip\n    def test_a(self):\n        assert b == "x.txt"',
    ["TestS > test_a 4-6 skipped"],
    ["pytest", ".", ".b"],
  ],
  [
    "a_test.go",
    'package a\nimport "testing"\nfunc TestA(t *testing.T) {\n  t.Run("b", func(t *testing.T) { t.Skip(); t.Fatal(`x.txt`) })\n}',
    ["TestA 3-5", "TestA > b 4-4 skipped"],
    ["testing"],
  ],
  [
    "a.rs",
    'use rstest::{a, b::c};\nmod d;\n#[cfg(test)]\nmod s {\n  #[tokio::test]\n  #[ignore]\n  async fn a() { assert!(e::f("x.txt")); }\n}',
    ["s > a 5-7 skipped"],
    ["rstest::a", "rstest::b::c", "self::d", "tokio::test", "e::f"],
  ],
  [
    "A.java",
    'import static org.junit.Assert.*;\nclass A {\n  @Test @Ignore\n  public void a() { assertNull("x.txt"); }\n}',
    ["A > a 3-4 skipped"],
    ["org.junit.Assert.*"],
  ],
])("%s is outlined", async (path, text, tests, imports) => {
  const outline = await outlineOf({ path, text });
  expect(outline.tests.map(spell)).toEqual(tests);
  expect(outline).toMatchObject({ imports, asserts: true, importsRunner: true, isBroken: false });
  expect(outline.strings).toContain("x.txt");
});

test.each([
  [
    "a.js",
    'exports.f = (t, parser) => { if (!t) throw new Error("no"); parser.expect("("); return /a/.test(t.trim()); };',
  ],
  ["a.py", "def f(x):\n    if x: raise ValueError(x)\n    check(x)"],
  ["a.go", 'package a\nfunc F(x int) { if x < 0 { panic("no") } }'],
  ["src/a.rs", "fn f(x: u8) { assert!(x > 0); }"],
])("the code in %s neither tests nor asserts", async (path, text) => {
  expect(await outlineOf({ path, text })).toMatchObject({ tests: [], asserts: false, importsRunner: false });
});

test("a syntax error is told from an unknown language", async () => {
  expect(await outlineOf({ path: "a.js", text: "const const" })).toMatchObject({ isBroken: true });
  expect(await outlineOf({ path: "a.rb", text: "" })).toBeUndefined();
});

const rust = (code, want) => ({
  path: "lib.rs",
  text: `mod inner {\n  fn f() { ${code} }\n  #[test]\n  fn a() { ${want} }\n}\n#[cfg(test)]\nmod tests {\n  fn b() { ${want} }\n}\n#[cfg(not(test))]\nfn c() {}`,
});

test("Rust's tests are found, and put back in their modules", async () => {
  expect(await testRangesOf(rust(1, 2))).toEqual([
    [3, 4],
    [6, 9],
  ]);
  expect(await withTestsOf(rust(1, 2), rust(3, 2))).toBeUndefined();
  expect((await withTestsOf(rust(1, 2), rust(3, 4))).replace(/\s+/g, " ")).toBe(
    "mod inner { fn f() { 3 } #[test] fn a() { 2 } } #[cfg(not(test))] fn c() {} #[cfg(test)] mod tests { fn b() { 2 } } ",
  );
});

test.each([
  ["a.js", "const a = new Date(0); const b = () => new Date();", "new Date"],
  ["a.js", "// Math.random()\nconst a = new Date(2020, 1);", undefined],
  ["a.py", "a = datetime.datetime.now().hour", "datetime.datetime.now"],
  ["a.go", "package a\nvar a = rand.Intn(3)", "rand.Intn"],
  ["a.rs", "fn a() { std::time::SystemTime::now(); }", "std::time::SystemTime::now"],
  ["A.java", "class A { int a = new Random().nextInt(); }", "new Random"],
])("in %s, %j depends on chance through %s", async (path, text, chance) => {
  expect((await outlineOf({ path, text })).chance).toBe(chance);
});

test("a function that hands itself on from within a callback is read to its end", async () => {
  const text = `import "./a.js";
export function drain(first) {
  const next = (promise) => {
    promise.wait(async (result) => {
      result.pending.forEach(next);
    });
  };
  first.forEach(next);
}
`;
  expect((await outlineOf({ path: "src/drain.js", text }))?.imports).toEqual(["./a.js"]);
});
