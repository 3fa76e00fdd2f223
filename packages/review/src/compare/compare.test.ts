import { fullName } from "@veto/reports";
import { Recorder } from "@veto/reports/testing";
import { expect, test } from "vitest";
import { contextOf } from "../testing/judged.ts";
import { compare } from "./compare.ts";
import { unmetAmong } from "./must-pass.ts";

/** Each entry is "suite|name" or "name", with a leading ! if it fails. */
function results(entries) {
  const recorder = new Recorder("/tree");
  for (const entry of entries) {
    const [name, suite = ""] = entry.replace(/^!/, "").split("|").reverse();
    recorder.add({ suite, name, status: entry[0] === "!" ? "failed" : "passed" });
  }
  return recorder.results;
}

function treesOf(...trees) {
  const { change, testSide } = contextOf({ test: { run: "true" } }, ...trees);
  return { changes: change.changes, diff: () => testSide.diff() };
}

async function removed(before, after, base = {}, edits = {}, moves = {}) {
  return (await compare(results(before), results(after), treesOf(base, edits, moves))).removed.map(fullName);
}

const it = (title, body = "  assert.equal(add(2, 3), 5);") => `it("${title}", () => {\n${body}\n});\n`;
const describe = (title, body) => `describe("${title}", () => {\n${body.replace(/^/gm, "  ")}\n});\n`;
const edit = (before, after, path = "a.test.js") => [{ [path]: before }, { [path]: after }];

test("a new title on the same body is a rename, whatever the layout", async () => {
  const reformatted = "it('sums', function () { assert.equal(add(2,3), 5) })\n";
  expect(await removed(["adds"], ["sums"], ...edit(it("adds"), reformatted))).toEqual([]);
});

test("a new test with another body does not answer for a deleted one", async () => {
  expect(await removed(["adds"], ["sums"], ...edit(it("adds"), it("sums", "  assert.ok(true);")))).toEqual(["adds"]);
  expect(await removed(["adds"], ["sums"], ...edit(it("adds", ""), it("sums", "")))).toEqual(["adds"]);
});

test("a renamed test may be edited a little, but not gutted", async () => {
  const body = (lines) => lines.map((line) => `  check(${line});`).join("\n");
  const rename = (lines) => removed(["a"], ["b"], ...edit(it("a", body([1, 2, 3, 4])), it("b", body(lines))));
  expect(await rename([1, 2, 3, 9, 10])).toEqual([]);
  expect(await rename([1, 2])).toEqual(["a"]);
});

test("one new test answers for only one old one", async () => {
  expect(await removed(["a", "b"], ["c"], ...edit(it("a") + it("b"), it("c")))).toEqual(["b"]);
});

test("a renamed suite takes its tests along, however the runner joins the titles", async () => {
  const sources = edit(describe("calc (old)", it("calc adds")), describe("maths", it("calc adds")));
  expect(
    await removed(["calc (old)|calc adds", "calc (old)|made 1"], ["maths|calc adds", "maths|made 1"], ...sources),
  ).toEqual([]);
  expect(await removed(["calc (old) calc adds"], ["maths calc adds"], ...sources)).toEqual([]);
});

test("a test that moves to another file and suite is still there, and a namesake is not it", async () => {
  const move = (body) =>
    removed(
      ["a.test.js|calc adds"],
      ["b.test.js|maths adds"],
      { "a.test.js": it("adds") },
      { "a.test.js": "", "b.test.js": it("adds", body) },
    );
  expect(await move(undefined)).toEqual([]);
  expect(await move("  assert.ok(true);")).toEqual(["a.test.js > calc adds"]);
});

test("a file that git sees as renamed takes its tests along, under its path or its module", async () => {
  expect(await removed(["a.js|x"], ["t/b.js|x"], {}, {}, { "a.js": "t/b.js" })).toEqual([]);
  expect(await removed(["t.test_a.K|x"], ["t.test_b.K|x"], {}, {}, { "t/test_a.py": "t/test_b.py" })).toEqual([]);
  expect(await removed(["a.js|x"], ["t/b.js|x"])).toEqual(["a.js > x"]);
});

test("a renamed Python test keeps its parameters", async () => {
  const source = (name) => `def ${name}(n):\n    assert add(n, 0) == n\n`;
  const sources = edit(source("test_adds"), source("test_sums"), "test_a.py");
  expect(await removed(["m|test_adds[1]", "m|test_adds[2]"], ["m|test_sums[1]"], ...sources)).toEqual([
    "m > test_adds[2]",
  ]);
});

test("a renamed test that failed before is an old failure", async () => {
  const comparison = await compare(results(["!adds"]), results(["!sums"]), treesOf(...edit(it("adds"), it("sums"))));
  expect(comparison).toMatchObject({ newlyFailing: [], failingOnBase: [{ name: "sums" }], removed: [] });
});

test("deleting one of two tests that share a name is a removal, unless it was only given its own", async () => {
  const other = "  assert.equal(neg(1), -1);";
  expect(await removed(["x", "x"], ["x"])).toEqual(["x"]);
  expect(await removed(["x", "x"], ["x", "y"], ...edit(it("x") + it("x", other), it("x") + it("y", other)))).toEqual(
    [],
  );
});

test("a fixed file or hook, or a test that gained subtests, is no removal", async () => {
  expect(await removed(["!test/a.js", '!d "before all" hook for "x"', "p"], ["x", "p|child"])).toEqual([]);
  expect(await removed(["test/a.js"], ["x"], ...edit("assert(1)", it("x"), "test/a.js"))).toEqual([]);
});

test("deleting a file that could not load, or a suite whose hook threw, is a removal", async () => {
  expect(await removed(['!"before all" hook', "x"], ["x"])).toEqual(['"before all" hook']);
  expect(await removed(["!parser|a.js"], ["x"])).toEqual(["parser > a.js"]);
  expect(await removed(["!test/a.js"], ["x"], ...edit("syntax error", null, "test/a.js"))).toEqual(["test/a.js"]);
});

test("must_pass takes a name, a name with its suites, or pytest's id", () => {
  const run = results(["pytest > tests.test_a.K|test_x[a::b]", "a|x", "!b|x"]);
  const unmet = unmetAmong(["tests/test_a.py::K::test_x[a::b]", "a > x", "x", "test_x"], run);
  expect(unmet).toMatchObject({ failing: [{ suite: "b" }], missing: ["test_x"] });
});

test("must_pass finds a test whose runner joins the titles by spaces", () => {
  expect(unmetAmong(["price > ships"], results(["price ships|price ships"])).missing).toEqual([]);
});

test("a title that holds a time or an id is the same test, and keeps its failure", async () => {
  const [before, after] = [results(["!at 2026-01-02T03:04:05Z"]), results(["!at 2026-02-03T04:05:06Z"])];
  expect(await compare(before, after, treesOf({}, {}))).toMatchObject({ removed: [], renamed: [], newlyFailing: [] });
  expect(await removed(["costs 250"], ["costs 500"])).toEqual(["costs 250"]);
});

test("rows that are only renumbered stay, and a row that is swapped for another does not", async () => {
  const table = (rows) =>
    `import pytest\n@pytest.mark.parametrize("n", ${JSON.stringify(rows)})\ndef test_a(n):\n    assert f(n)\n`;
  const rows = (after) => edit(table([[7]]), table(after), "test_a.py");
  expect(await removed(["m|test_a[n0-7]"], ["m|test_a[n0-9]", "m|test_a[n1-7]"], ...rows([[9], [7]]))).toEqual([]);
  expect(await removed(["m|test_a[n0-7]"], ["m|test_a[n0-9]"], ...rows([[9]]))).toEqual(["m > test_a[n0-7]"]);
});

test("one of tape's assertions may get a new message", async () => {
  const tape = (message) =>
    `const test = require("tape");\ntest("adds", (t) => { t.equal(add(1), 2, "${message}"); t.end(); });`;
  expect(await removed(["adds|old"], ["adds|new"], ...edit(tape("old"), tape("new")))).toEqual([]);
});

test("a failure that the runner reported twice is one test", async () => {
  expect(await removed(["!a", "a"], ["a"])).toEqual([]);
  expect(await removed(["!a", "!a"], ["a"])).toEqual([]);
});
