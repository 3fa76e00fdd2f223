import { expect, test, vi } from "vitest";
import { linesRead, resultsOf } from "../testing/read.ts";
import { readTap } from "./tap.ts";

const read = (text) => linesRead(readTap, text);

const NODE = `TAP version 13
# a line that a test printed
# Subtest: calc \\# 1
    # Subtest: adds
    not ok 1 - adds
      ---
      error: |-
        1 == 2
        ok 7 - a line of the message
      ...
    # Subtest: later
    not ok 2 - later # TODO
    1..2
not ok 1 - calc \\# 1
  ---
  error: '1 subtest failed'
  ...
# Subtest: parent
    ok 1 - child
    1..1
not ok 2 - parent
  ---
  error: its own
  ...
ok 2 - /tree/test/script.js
1..3
# tests 5
# pass 2
`;
const FROM_NODE = [
  "calc # 1 > adds: 1 failed (1 == 2 ok 7 - a line of the message)",
  "calc # 1 > later: 1 skipped",
  "parent > child: 1 passed",
  "parent: 1 failed (its own)",
  "test/script.js: 1 passed",
];

test("subtests are the tests, and a parent counts only for a failure of its own", async () => {
  expect(await read(NODE)).toEqual(FROM_NODE);
});

test("line ends, colours and a package manager's banner change nothing", async () => {
  const noisy = `\n> calc@1 test\n> node --test\n\n${NODE.replace("ok 1 - child", "\x1b[32mok 1 - child\x1b[0m")}`;
  expect(await read(noisy.replaceAll("\n", "\r\n"))).toEqual(FROM_NODE);
});

test("a line break other than a newline does not hide what follows", async () => {
  expect(await read("1..2\n# 5%\r10%\u2028\nok 1 - a\nnot ok 2 - b")).toEqual(["a: 1 passed", "b: 1 failed"]);
});

test("in tape's output the comment is the test, and one without assertions did not run", async () => {
  const text = `TAP version 13\n# adds\nok 1 should be strictly equal\nnot ok 2 should be strictly equal
  ---\n    expected: 5\n    actual:   -1\n  ...\nok 3 fine\n# empty\n# twice\nok 4 x\n# twice\nok 5 x\n# off\nok 6 x # SKIP
\n1..6\n# tests 6\n# pass  5\n# fail  1\n`;
  expect(await read(text)).toEqual([
    "adds: 1 failed (should be strictly equal: expected 5, got -1)",
    "twice: 2 passed",
    "off: 1 skipped",
  ]);
});

test("mocha's plain message and vitest's braces are read", async () => {
  expect(await read("not ok 1 calc adds\n  boom\n  Error: boom\n# tests 1\n# pass 0\n1..1\n")).toEqual([
    "calc adds: 1 failed (Error: boom)",
  ]);
  const vitest = `1..1\nnot ok 1 - a.test.js # time=3.10ms {\n    1..2\n    ok 1 - x # time=1.00ms\n    not ok 2 - y # time=2.00ms
        ---\n        error:\n            message: "boom"\n        ...\n}\n`;
  expect(await read(vitest)).toEqual(["a.test.js > x: 1 passed", "a.test.js > y: 1 failed (boom)"]);
});

test("the output of several runs is read to its end", async () => {
  const text = "ok 1 - a\n1..1\nnot ok 1 - b\n1..1\nTAP version 13\n1..1\nok 1 - c\n1..1\nok 1 - d\n";
  expect(await read(text)).toEqual(["a: 1 passed", "b: 1 failed", "c: 1 passed", "d: 1 passed"]);
});

test("a title that ends in a brace opens no subtests", async () => {
  const text = "not ok 1 parses {\n  boom\n      at f (a.js)\nok 2 b\n1..2\n";
  expect(await read(text)).toEqual([expect.stringMatching(/^parses: 1 failed/), "b: 1 passed"]);
});

test("the subtests of a todo are no failures", async () => {
  expect(await read("# Subtest: a\n    not ok 1 - b\n    1..1\nnot ok 1 - a # TODO\n1..1\n")).toEqual([
    "a > b: 1 skipped",
  ]);
});

test.each([
  ["points in any order", "1..2\nok 2 - b\nok 1 - a\n", ["b: 1 passed", "a: 1 passed"]],
  ["points without numbers or dashes", "TAP version 14\nok a\nnot ok b\n1..2 # why\n", ["a: 1 passed", "b: 1 failed"]],
  ["a number that is used again", "ok 1 - a\nok 1 - b\n1..2\n", ["a: 1 passed", "b: 1 passed"]],
  ["a plan that skips everything", "1..0 # SKIP no database\n", []],
  ["directives in any case", "1..2\nok 1 - a # Skipped: why\nnot ok 2 - b # todo\n", ["a: 1 skipped", "b: 1 skipped"]],
  ["a failure that says SKIP", "1..1\nnot ok 1 - a # SKIP\n", ["a: 1 failed"]],
  ["a failure inside a skip", "    not ok 1 - b\n    1..1\nok 1 - a # SKIP\n1..1\n", ["a > b: 1 failed"]],
  ["a failure inside a pass", "    not ok 1 - b\n    1..1\nok 1 - a\n1..1\n", ["a > b: 1 failed"]],
  ["an escaped #", "1..1\nnot ok 1 - a \\# TODO \\\\\n", ["a # TODO \\: 1 failed"]],
  ["a # with no space before it", "1..1\nnot ok 1 - opens /#todo\n", ["opens /#todo: 1 failed"]],
  ["an unknown pragma, and other lines", "pragma +fast\n1..1\nokay\nok 1 - a\n", ["a: 1 passed"]],
  ["YAML that is not well-formed", "1..1\nnot ok 1 - a\n  ---\n  a: [\n  ...\n", ["a: 1 failed"]],
])("TAP 14 allows %s", async (_what, text, tests) => {
  expect(await read(text)).toEqual(tests);
});

test("a suite that is named after the module that it tests is neither a file nor a stand-in", async () => {
  const text = "# Subtest: calc.js\n    ok 1 - a\n    1..1\nok 1 - calc.js\nnot ok 2 - till.js\n1..2\n";
  const tests = [...(await resultsOf(readTap, text)).values()];
  expect(tests.flatMap(({ file, standIn }) => file ?? standIn ?? [])).toEqual([]);
});

test.each([
  ["has a number above its plan", "1..2\nok 1\nok 3\n", /test 3, which is outside its plan 1..2/],
  ["has a number above the plan that follows", "ok 7\n1..1\n", /outside its plan/],
  ["has a subtest above its plan", "    ok 2\n    1..1\nok 1\n1..1\n", /outside its plan/],
  ["has the number 0", "1..1\nok 0\n", /outside its plan/],
  ["has one test twice in place of another", "1..2\nok 1 - a\nok 1 - a\n", /test 1 twice/],
  ["has its plan in the middle", "ok 1\n1..2\nok 2\n", /plans 2 tests and holds 1/],
  ["has a result although it plans none", "1..0\nok 1\n", /no plan/],
  ["has another line under +strict", "pragma +strict\n1..1\nwhat\nok 1\n", /not TAP/],
  ["bails out in a subtest", "1..1\n# Subtest: a\n    1..1\n    bail out!\n", /bails out/],
  ["holds no TAP", "Segmentation fault\n", /no TAP/],
  ["has only a header", "TAP version 13\n", /no plan/],
  ["has no plan", "ok 1\n", /no plan/],
  ["has a result after its last plan", "ok 1\n1..1\nnot ok 2\n", /no plan/],
  ["has fewer results than planned, one of them red", "1..3\nnot ok 1\n", /plans 3 tests and holds 1/],
  ["has subtests that are cut off", "1..1\n# Subtest: a\n    1..2\n    ok 1\nok 1 - a\n", /plans 2 tests and holds 1/],
  ["ends in subtests", "1..1\nok 1\n# Subtest: a\n    1..1\n    not ok 1\n", /belong to no test/],
  ["bails out", "1..1\nok 1\nBail out! no database\n", /bails out: no database/],
  ["is nested without end", `${" ".repeat(4000)}ok 1\n`, /nested more than 64/],
  ["is a flood of plans", "1..0\n".repeat(10_001), /more than 10000 plans/],
  ["is a flood of comments", "#\n".repeat(2_000_001), /lines of TAP/],
])("a report that %s is invalid", async (_what, text, problem) => {
  await expect(read(text)).rejects.toMatchObject({ name: "InvalidReport", message: expect.stringMatching(problem) });
});

const failureWith = (yaml) => `1..2\nnot ok 1 - a\n  ---\n${yaml.replace(/^/gm, "  ")}\n  ...\nok 2 - b\n`;

test("odd YAML prints no warning", async () => {
  const warn = vi.spyOn(process, "emitWarning");
  expect(await read(failureWith("&a: b: !unknown c\nmessage: boom"))).toEqual(["a: 1 failed (boom)", "b: 1 passed"]);
  const late = failureWith("&a: b: !unknown c").replace("  ---", "  a stray line\n  ---");
  expect(await read(late)).toEqual(["a: 1 failed (a stray line &a: b: !unknown c ...)", "b: 1 passed"]);
  for (const stray of ["noise", "# a comment", " less indented"]) {
    const broken = failureWith("message: boom\n&a: b").replace("  &a", `${stray}\n  &a`);
    expect(await read(broken)).toEqual(["a: 1 failed (boom)", "b: 1 passed"]);
  }
  expect(warn).not.toHaveBeenCalled();
});

test("a diff of any length keeps its start and its place", async () => {
  const text = failureWith(`location: /tree/a.test.js:3:1\nerror: |-\n${"  + line\n".repeat(500)}stack: x`);
  const [failed, passed] = (await resultsOf(readTap, text)).values();
  expect([failed.file, failed.line, failed.excerpt.slice(0, 13), passed.passed]).toEqual([
    "a.test.js",
    3,
    "+ line\n+ line",
    1,
  ]);
});
