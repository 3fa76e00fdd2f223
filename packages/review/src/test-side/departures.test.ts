import { describe, expect, test } from "vitest";
import { compare } from "../compare/compare.ts";
import { departuresInSources, uncomparedTests } from "../contract/departures.ts";
import { itemsFor } from "../contract/items.ts";
import { contextOf } from "../testing/judged.ts";
import { restoreTestSide } from "./restore.ts";

const contextFor = (base, edits, { run = "true", moves } = {}) => contextOf({ test: { run } }, base, edits, moves);
const messages = async (...given) => (await departuresInSources(contextFor(...given))).map(({ message }) => message);
const replaced = (files, from, to) =>
  Object.fromEntries(
    Object.entries(files).flatMap(([path, text]) => (text.search(from) < 0 ? [] : [[path, text.replaceAll(from, to)]])),
  );

describe("a doctest", () => {
  const python = {
    "fees.py": 'def fee(days):\n    """In cents.\n\n    >>> fee(8)\n    1000\n    """\n    return 1000\n',
  };
  const rust = {
    "src/lib.rs": "/// ```\n/// let days = 8;\n/// assert_eq!(fee(days), 1000);\n/// ```\npub fn fee() {}\n",
  };
  const RUN = { run: "pytest --doctest-modules" };

  test.each([
    ["expects something else", python, "    1000\n", "    500\n"],
    ["is skipped", python, "fee\\(8\\)", "fee(8)  # doctest: +SKIP"],
    ["has another input", rust, "= 8", "= 7"],
    ["is ignored", rust, "^/// ```", "/// ```ignore"],
  ])("that %s is a departure", async (_, base, from, to) => {
    expect(await messages(base, replaced(base, new RegExp(from, "g"), to), RUN)).toContain(
      "The doctest is gone or changed.",
    );
  });

  test("may be indented, reworded around, or saved with CRLF", async () => {
    const edited = python["fees.py"].replace("In cents", "Cents").replaceAll("    ", "\t").replaceAll("\n", "\r\n");
    expect(await messages(python, { "fees.py": edited }, RUN)).toEqual([]);
  });

  test("counts only where something runs it, and its item shows no other edit", async () => {
    const edits = replaced(python, /1000/g, "500");
    expect(await messages(python, edits)).toEqual([]);
    const context = contextFor({ ...python, "pytest.ini": "addopts = --doctest-modules" }, edits);
    const { objections, asked } = await itemsFor(context, await departuresInSources(context));
    expect(objections).toMatchObject([{ item: { kind: "assertion_changed", file: "fees.py" } }]);
    expect(asked).toEqual([{ path: "fees.py", lines: [5] }]);
  });
});

describe("a test's data", () => {
  const loader = { "test/a.test.js": 'for (const name of readdirSync("test/cases")) test(name, () => {});' };
  const [JSON_FILE, CSV_FILE] = ["test/cases/a.json", "test/cases/b.csv"];
  const base = { ...loader, [JSON_FILE]: '{"rows":[[1,2],[3,4]]}', [CSV_FILE]: "in,out\n1,2\n3,4\n" };

  test("loses a row of a nested list too, but not by a shorter cell", async () => {
    const suites = (cases) => ({ [JSON_FILE]: JSON.stringify([{ name: "a", cases }]) });
    const before = { ...loader, ...suites([{ in: [1, 2] }, { in: [3] }]) };
    expect(await messages(before, suites([{ in: [1, 2] }]))).toHaveLength(1);
    expect(await messages(before, suites([{ in: [1] }, { in: [3] }]))).toEqual([]);
  });

  test.each([
    [{ [JSON_FILE]: '{"rows":[[1,2]]}' }, ["The tests' data loses 1 row."]],
    [{ [CSV_FILE]: "in,out\n1,2\n1,2\n" }, ["The tests' data loses 1 row."]],
    [{ [CSV_FILE]: null }, ["A file of the tests' data is gone."]],
    [{ [JSON_FILE]: '{\n  "rows": [[3, 4], [1, 2], [5, 6]]\n}' }, []],
    [{ [CSV_FILE]: "\uFEFFin,out\r\n\r\n3,4\r\n1,2\r\n" }, []],
    [{ [CSV_FILE]: "in,out\n1,2\n", "test/cases/c.csv": "in,out\n3,4\n" }, []],
  ])("after %j", async (edits, expected) => {
    expect(await messages(base, edits)).toEqual(expected);
  });
});

describe("a renamed function", () => {
  const base = {
    "package.json": '{"main":"src/index.js"}',
    "src/index.js": 'const { pay } = require("./pay.js");\nmodule.exports = { pay };',
    "src/pay.js": 'const { total } = require("./sum.js");\nexports.pay = (a) => ({ total: total(a) });',
    "src/sum.js": "function total(a) { return a + 1; }\nmodule.exports = { total };",
    "test/a.test.js":
      'const { total } = require("../src/sum.js");\ntest("adds", () => assert.equal(total(1), pay(1).total));',
  };
  const renamed = (files) => replaced(files, /(?<!\.)\btotal\b(?!:)/g, "sum");

  test("takes the base's tests along, but not the keys of their data", async () => {
    const { change, testSide } = contextFor(base, renamed(base));
    const { edits } = await restoreTestSide(change, await testSide.split());
    expect(edits.get("test/a.test.js").bytes.toString()).toBe(renamed(base)["test/a.test.js"]);
    expect(await messages(base, renamed(base))).toEqual([]);
  });

  test.each([
    ["a key is renamed with it", base, replaced(base, /\btotal\b/g, "sum")],
    ["a caller keeps the old name", base, { ...renamed(base), "src/pay.js": `${base["src/pay.js"]}\n` }],
    ["the package offers it", { ...base, "src/index.js": 'module.exports = require("./sum.js");' }, renamed(base)],
    ["it is in the package's entry", { ...base, "package.json": '{"main":"src/sum.js"}' }, renamed(base)],
    ["the manual shows it", { ...base, "README.md": "Call `total`." }, renamed(base)],
  ])("is a departure if %s", async (_, before, edits) => {
    expect(await messages(before, edits)).not.toEqual([]);
  });

  test.each([
    {
      "shop/__init__.py": "",
      "shop/sum.py": "def total(a):\n    return a + 1\n",
      "tests/test_a.py":
        'from shop import sum as s\n@patch("shop.sum.total")\ndef test_total(m):\n    assert s.total(1) == 2\n',
    },
    {
      "a.go": "package a\nfunc total(a int) int { return a + 1 }",
      "a_test.go": 'package a\nfunc TestA(t *testing.T) { if total(1) != 2 { t.Fatal("no") } }',
    },
    { "src/lib.rs": "fn total(a: u8) -> u8 { a + 1 }\n#[test]\nfn t() { assert_eq!(total(1), 2); }" },
    {
      "src/main/java/A.java": "class A { static int total(int a) { return a + 1; } }",
      "src/test/java/ATest.java": "class ATest { @Test void t() { assertEquals(2, A.total(1)); } }",
    },
  ])("is followed in other languages too (%#)", async (files) => {
    expect(await messages(files, replaced(files, /\btotal\b/g, "gross"))).toEqual([]);
  });
});

test("a test follows a moved file by a path alias, or gives the alias up", async () => {
  const testOf = (specifier) => ({
    "test/a.test.ts": `import { f } from "${specifier}";\ntest("t", () => expect(f()).toBe(1));`,
  });
  const base = {
    "tsconfig.json": '{"compilerOptions":{"paths":{"#/*":["./lib/*"]}}}',
    "lib/a.ts": "",
    ...testOf("#/a"),
  };
  const moved = { "lib/a.ts": null, "lib/b/a.ts": "", ...testOf("#/b/a") };
  expect(await messages(base, moved, { moves: { "lib/a.ts": "lib/b/a.ts" } })).toEqual([]);
  expect(await messages(base, testOf("../lib/a"))).toEqual([]);
  expect(await messages(base, { "lib/c.ts": "", ...testOf("#/c") })).not.toEqual([]);
});

describe("tests that are merged into a table", () => {
  const base = { "a.test.js": 'test("one", () => expect(f(1)).toBe(2));\ntest("two", () => expect(f(2)).toBe(3));' };
  const results = (names, outcome = "passed") =>
    new Map(names.map((name) => [`\0${name}`, { suite: "", name, passed: 0, failed: 0, skipped: 0, [outcome]: 1 }]));
  const removed = async (text, head) => {
    const { change, testSide } = contextFor(base, { "a.test.js": text });
    const { removed } = await compare(results(["one", "two"]), head, {
      changes: change.changes,
      diff: () => testSide.diff(),
    });
    return removed.map(({ name }) => name);
  };
  const each = (rows) => `test.each(${rows})("adds to %d", (a, b) => expect(f(a)).toBe(b));`;

  test("live on as its rows, or in one test that loops", async () => {
    expect(await removed(each("[[1, 2], [2, 3]]"), results(["adds to 1", "adds to 2"]))).toEqual([]);
    const loop = 'test("one", () => { for (const [a, b] of [[1, 2], [2, 3]]) expect(f(a)).toBe(b); });';
    expect(await removed(loop, results(["one"]))).toEqual([]);
  });

  test("are gone if their row is, or if the table does not run", async () => {
    expect(await removed(each("[[1, 2]]"), results(["adds to 1"]))).toEqual(["two"]);
    expect(await removed(each("[[1, 2], [2, 3]]"), results(["adds to 1"], "skipped"))).toEqual(["one", "two"]);
  });
});

test("an edited test file that cannot be compared is unread, though it only gains lines", async () => {
  const context = contextFor({ "a.test.js": "it(\n" }, { "a.test.js": "return;\nit(\n" });
  expect(await uncomparedTests(context, await departuresInSources(context))).toMatchObject([{ path: "a.test.js" }]);
});

test("a change that is compared in batches has its helper in each", async () => {
  const padding = `// ${"x".repeat(300_000)}\n`;
  const testFile = (name, wanted) => [
    `test/${name}.test.js`,
    `${padding}const { same } = require("./helper.js");\ntest("${name}", () => same(f("${name}"), ${wanted}));`,
  ];
  const files = (parameter, wanted) => ({
    "test/helper.js": `exports.same = (${parameter}, b) => assert.equal(${parameter}, b);`,
    ...Object.fromEntries([testFile("a", "0x1"), testFile("b", 1), testFile("c", wanted)]),
  });
  expect(await departuresInSources(contextFor(files("a", 1), files("got", 2)))).toMatchObject([{ name: "c" }]);
});

test("an item answers for a hunk that only removes lines", async () => {
  const lines = ['test("a", () => {', "  assert.ok(f(1));", "  assert.ok(f(2));", "});"];
  const context = contextFor({ "a.test.js": lines.join("\n") }, { "a.test.js": lines.toSpliced(1, 1).join("\n") });
  expect((await itemsFor(context, await departuresInSources(context))).asked).toEqual([
    { path: "a.test.js", lines: [2] },
  ]);
});
