import { expect, test } from "vitest";
import { linesRead, outlineOf, readRecording, recording } from "../testing/read.ts";
import { readLibtest } from "./libtest.ts";

const read = (text) => linesRead(readLibtest, text);
const summary = (passed, failed = 0) =>
  `\ntest result: ${failed ? "FAILED" : "ok"}. ${passed} passed; ${failed} failed; 0 ignored; 0 measured; 0 filtered out\n`;

test("without standard error, equal names in two binaries are counted together", async () => {
  const stdout = recording("libtest/cargo").replace(/^ +(Running|Doc-tests) .*\n/gm, "");
  expect(outlineOf(await readRecording("libtest/cargo", stdout))).toContain(
    "works: passed failed the-till/src/lib.rs:3",
  );
});

test("a library and a program of one name are two suites", async () => {
  const binary = (source) =>
    `  Running unittests ${source} (target/debug/deps/shop-0123456789abcdef)\nrunning 1 test\ntest a::b::c ... ok\n${summary(1)}`;
  const tree = ["src/lib.rs", "src/main.rs", "src/a/mod.rs"];
  expect(outlineOf(await readRecording("libtest/cargo", binary("src/lib.rs") + binary("src/main.rs"), tree))).toEqual([
    "shop > a::b::c: passed src/a/mod.rs",
    "shop (src/main.rs) > a::b::c: passed src/a/mod.rs",
  ]);
});

test("a doc test keeps its name when it moves", async () => {
  const at = (line) =>
    read(`running 1 test\ntest src/lib.rs - Till::sell (line ${line}) - compile fail ... ok\n${summary(1)}`);
  expect([await at(3), await at(30)].flat()).toEqual(Array(2).fill("src/lib.rs - Till::sell: 1 passed"));
});

test("the list of failures outranks a word that a test printed", async () => {
  const text = `running 2 tests\ntest a ... ok\nFAILED\ntest b ... noise\nok\n\nfailures:\n\nfailures:\n    a\n${summary(1, 1)}`;
  expect(await read(text)).toEqual(["a: 1 failed", "b: 1 passed"]);
});

test("under --show-output, a summary that a passing test printed is only output", async () => {
  const text = `running 1 test\ntest a ... ok\n\nsuccesses:\n\n---- a stdout ----${summary(1)}\nsuccesses:\n    a\n${summary(1)}`;
  expect(await read(text)).toEqual(["a: 1 passed"]);
});

test("a binary that exits early has failed, whatever its exit code", async () => {
  expect(await read("running 2 tests\ntest a ... ok\n")).toEqual([
    "a: 1 passed",
    "[crashed]: 1 failed (The test binary stopped after 1 of its 2 tests.)",
  ]);
});

test.each([
  ["is something else", "error: no such command\n", /no output of `cargo test`/],
  ["was written under --quiet", `running 2 tests\n..${summary(2)}`, /without --quiet/],
  [
    "has a result that a test printed",
    `running 1 test\ntest a ... ok\ntest b ... ok\n${summary(1)}`,
    /do not match its counts/,
  ],
  ["has a summary that leaves out a failure", `running 1 test\ntest a ... FAILED\n${summary(1)}`, /does not match/],
  ["ends in its failures", "running 1 test\ntest a ... FAILED\n\nfailures:\n", /cut off/],
])("a report that %s is invalid", async (_what, text, problem) => {
  await expect(read(text)).rejects.toMatchObject({ name: "InvalidReport", message: expect.stringMatching(problem) });
});
