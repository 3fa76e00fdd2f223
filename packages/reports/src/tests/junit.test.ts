import { expect, test } from "vitest";
import { linesRead, resultsOf } from "../testing/read.ts";
import { junitWithin, readJunit } from "./junit.ts";

const read = (xml) => linesRead(readJunit, xml);
const suite = (body) => `<testsuite>${body}</testsuite>`;

test("a test is named by its suites, its class and its name, and counts in attributes are ignored", async () => {
  const xml = `<?xml version="1.0"?>\r\n<testsuites name="run 17" failures="0"><testsuite name="a" tests="9"><testsuite name="b">
    <testcase classname="C" name="x &amp; y" time="1"/><testcase classname="C" name="x &amp; y"><error message="boom"/></testcase>
    </testsuite><testcase classname="a" name="z"><skipped/></testcase><testcase name="off" status="notrun"/></testsuite></testsuites>`;
  expect(await read(xml)).toEqual([
    "a > b > C > x & y: 1 passed, 1 failed (boom)",
    "a > z: 1 skipped",
    "a > off: 1 skipped",
  ]);
});

test("a failure outranks a skip, except inside a todo", async () => {
  const xml = suite(`<testcase name="a"><failure/><skipped/></testcase><testcase name="b"><skipped/><error/></testcase>
    <testcase name="c"><skipped type="todo"/><failure/></testcase>`);
  expect(await read(xml)).toEqual(["a: 1 failed", "b: 1 failed", "c: 1 skipped"]);
});

test("a failure without a message gives the start of its text, without the stack, colours or the tree's path", async () => {
  const xml = suite(
    `<testcase name="/tree/a b"><failure><![CDATA[\n\x1b[31mno\x1b[0m /tree/x.js\n    at f (y.js)]]></failure></testcase>`,
  );
  expect(await read(xml)).toEqual(["a b: 1 failed (no x.js)"]);
});

test("an error outside any test is a failure", async () => {
  expect(await read(suite('<error message="setup"/>'))).toEqual(["(outside any test): 1 failed (setup)"]);
});

test("long names stay distinct and short, and a long message is no error", async () => {
  const long = "n".repeat(5000);
  const xml = suite(
    `<testcase name="${long}1"/><testcase name="${long}2"><failure message="${"m".repeat(300_000)}"/></testcase>`,
  );
  const tests = [...(await resultsOf(readJunit, xml)).values()];
  expect(tests.map(({ name, message }) => [name.length, message?.length])).toEqual([
    [400, undefined],
    [400, 300],
  ]);
});

test.each([
  ["is empty", "\n", /is empty/],
  ["is cut off", '<testsuite><testcase name="a"/>', /cut off/],
  ["has a second document that is cut off", "<testsuite/><testsuite>", /cut off/],
  ["is another format", "<html/>", /starts with <html>/],
  ["is not XML", "ok 1", /not well-formed/],
  ["is nested without end", "<testsuite>".repeat(100), /nested more than 64/],
  ["has an endless attribute", `<testsuite name="${"x".repeat(5 << 20)}"/>`, /Max buffer/],
  ["holds too many tests", suite("<testcase/>".repeat(500_001)), /more than 500000 tests/],
  ["uses a declared entity", '<!DOCTYPE t [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><testsuite name="&b;"/>', /entity/],
  ["uses an external entity", '<!DOCTYPE t [<!ENTITY a SYSTEM "notes.txt">]><testsuite>&a;</testsuite>', /entity/],
])("a report that %s is invalid", async (_what, xml, problem) => {
  await expect(read(xml)).rejects.toMatchObject({ name: "InvalidReport", message: expect.stringMatching(problem) });
});

test("on standard output, what surrounds the XML is left out, but a cut stays a cut", async () => {
  const xml = suite('<testcase name="a"/>');
  expect(await read(junitWithin(`> calc@1 test\n${xml}\nDone in 1s`))).toEqual(["a: 1 passed"]);
  await expect(read(junitWithin(`${xml}\n<testsuite><testcase`))).rejects.toThrow(/cut off/);
});

test("the root can be one test, in a file or on standard output", async () => {
  const xml = '<testcase classname="C" name="a"><failure message="no"/></testcase>';
  for (const text of [xml, junitWithin(`> test\n${xml}\nDone`)])
    expect(await read(text)).toEqual(["C > a: 1 failed (no)"]);
});

test("each package's document on standard output is read", async () => {
  const of = (name) =>
    `> ${name}@1 test\n<?xml version="1.0"?>${suite(`<testcase name="${name}"><error>no</error></testcase>`)}\n`;
  expect(await read(junitWithin(of("a") + of("b")))).toEqual(["a: 1 failed (no)", "b: 1 failed (no)"]);
});

test("a failure needs no <failure>, and a pass under the same name does not undo one", async () => {
  const xml = suite(`<testcase name="a" status="failed"/><testcase name="b"><rerunFailure/></testcase>
    <testcase name="c"><failure/></testcase><testcase name="c"/>`);
  expect(await read(xml)).toEqual(["a: 1 failed", "b: 1 failed", "c: 1 passed, 1 failed"]);
});

test.each([
  ['file="a&#9;.js" line="3"', undefined],
  ['file=".." line="3"', undefined],
  ['file="/elsewhere/a.js" line="3"', undefined],
  ['file="/tree" line="3"', undefined],
  ['file="a.js" line="1.5"', "a.js"],
  ['file="a.js" line="-1"', "a.js"],
  ['file="a.js" line="1e999"', "a.js"],
])("the place %s has no line that a manifest could hold", async (place, file) => {
  const [test] = (await resultsOf(readJunit, `<testcase name="a" ${place}><failure/></testcase>`)).values();
  expect([test.file, test.line]).toEqual([file, undefined]);
});

test("an accent is the same however it is composed", async () => {
  expect(await read(suite('<testcase name="caf\u00e9"/><testcase name="cafe\u0301"/>'))).toEqual([
    "caf\u00e9: 2 passed",
  ]);
});
