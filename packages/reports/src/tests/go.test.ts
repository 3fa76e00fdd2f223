import { expect, test } from "vitest";
import { linesRead, outlineOf, readRecording } from "../testing/read.ts";
import { readGo } from "./go.ts";

/** Each event is [action, test, output], in the package `m/p` unless it names another. */
const events = (...list) =>
  list
    .map(([Action, Test, Output, Package = "m/p"]) => `${JSON.stringify({ Action, Package, Test, Output })}\n`)
    .join("");
const ran = (name, result) => [
  ["run", name],
  [result, name],
];
const read = (text) => linesRead(readGo, text);

test("before Go 1.24, a failed build is a plain line", async () => {
  expect(await read("# m/p\np/a.go:3:5: undefined: x\nFAIL\tm/p [build failed]\n")).toEqual([
    "m/p > [build failed]: 1 failed",
  ]);
});

test("a test with no result has failed even if its package passes, but one that only waited has not run", async () => {
  const text = events(["run", "TestWaits"], ["pause", "TestWaits"], ["run", "TestExits"], ["pass"]);
  expect(await read(text)).toEqual([
    "m/p > TestExits: 1 failed (The test did not finish.)",
    "m/p > [crashed]: 1 failed (The package's tests stopped at TestExits.)",
  ]);
});

test("a benchmark, and a TestMain that prints like a failed build, are no failures", async () => {
  const text = events(
    ...ran("TestA", "pass"),
    ["run", "BenchmarkA"],
    ["output", "", "FAIL\tm/p [build failed]\n"],
    ["pass"],
  );
  expect(await read(text)).toEqual(["m/p > TestA: 1 passed"]);
});

test("a package that fails after its tests have passed has a stand-in", async () => {
  const text = events(...ran("TestA", "pass"), ["output", "", "found a leak\n"], ["fail"]);
  expect(outlineOf(await readRecording("go/go", text))).toEqual([
    "m/p > TestA: passed",
    "m/p > TestMain: failed teardown",
  ]);
});

test("an event's keys may come in any order", async () => {
  const failure = '{"Elapsed":0,"Test":"TestA","Package":"m/p","Action":"fail"}\n';
  expect(await read(failure + events(["fail"]))).toEqual(["m/p > TestA: 1 failed"]);
});

test("a second run of the whole package does not undo a failure", async () => {
  const run = (result) => events(...ran("TestA", result), ...ran("TestB", "pass"), [result]);
  expect(await read(run("fail") + run("pass"))).toEqual(["m/p > TestA: 1 passed, 1 failed", "m/p > TestB: 2 passed"]);
});

test("the packages' events may alternate, and each test gets the file that is beyond doubt", async () => {
  const inRoot = (...event) => [event[0], event[1], event[2], "example.test/m"];
  const inOther = (...event) => [event[0], event[1], event[2], "example.test/m/p"];
  const text = events(
    ...[inRoot("run", "TestA"), inOther("run", "TestA"), inOther("output", "TestA", "    b_test.go:4: no\n")],
    ...[inRoot("pass", "TestA"), inOther("fail", "TestA"), inOther("run", "TestB"), inOther("pass", "TestB")],
    ...[inRoot("pass"), inOther("fail")],
  );
  const tree = ["api/go.mod", "api/a_test.go", "api/p/a_test.go", "api/p/b_test.go"];
  expect(outlineOf(await readRecording("go/go", text, tree))).toEqual([
    "example.test/m > TestA: passed api/a_test.go",
    "example.test/m/p > TestA: failed api/p/b_test.go:4",
    "example.test/m/p > TestB: passed",
  ]);
});

test.each([
  ["is the plain output", "ok  \tm/p\t0.01s\n", /no events/],
  ["ends before a package does", events(...ran("TestA", "pass")), /m\/p has no result/],
  ["ends inside an event", `${events(["pass"])}{"Action":"fa`, /cut off/],
])("a report that %s is invalid", async (_what, text, problem) => {
  await expect(read(text)).rejects.toMatchObject({ name: "InvalidReport", message: expect.stringMatching(problem) });
});
