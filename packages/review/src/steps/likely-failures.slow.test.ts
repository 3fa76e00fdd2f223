import { expect, test } from "vitest";
import { hintsInMemory } from "../reuse/testing/project.ts";
import { commandsOf, createChange, createFixture, PLAIN } from "../testing/fixture.ts";
import { judged } from "../testing/judged.ts";

const COUNT = 16;
const moduleOf = (value) => `exports.value = ${value};\n`;
const BASE = {
  "run.js": `const files = process.argv.slice(2);
console.log("1.." + files.length);
for (const file of files) {
  globalThis.test = (name, body) => {
    try { body(); console.log("ok - " + name); }
    catch { console.log("not ok - " + name + "\\n  ---\\n  location: '" + process.cwd() + "/" + file + ":1:1'\\n  ..."); }
  };
  require("./" + file);
}
`,
  ...Object.fromEntries(
    Array.from({ length: COUNT }, (_, n) => [
      [`src/part${n}x.js`, moduleOf(1)],
      [
        `test/part${n}x.test.js`,
        `const assert = require("assert");
const part = require("../src/part${n}x.js");
test("part ${n}", () => assert.ok(part.value === 1 && !require("fs").existsSync("break-" + ${n})));
`,
      ],
    ]).flat(),
  ),
};
const RULES = {
  run: "node run.js test/*.js",
  select: "node run.js {files}",
  report: { format: "tap" },
};
const policy = { ...PLAIN, test: RULES };
const review = (head, more = {}) => judged({ base: BASE, head, policy, ...more });

test("the tests nearest a change reject it without the rest, against a fresh base", async () => {
  const { codes, ran, message, checks } = await review({ "src/part3x.js": moduleOf(2) });
  expect([codes, [...new Set(ran)]]).toEqual([
    ["tests_failed"],
    ["early:head", "early:base", "rerun:head", "rerun:base"],
  ]);
  expect(message).toMatch(/: part 3$/);
  expect(checks.find(({ name }) => name === "tests").message).toContain("Only the test files that were likeliest");
});

test.each([
  [1999, ["tests head"]],
  [2000, ["early head", "tests head"]],
])("once the base's suite is known to take %i ms, a green change runs %j", async (durationMs, ran) => {
  const { review } = createFixture({ hooks: { after: (_, execution) => Object.assign(execution, { durationMs }) } });
  const { repo, task } = createChange({ "src/part3x.js": moduleOf("2 - 1") }, BASE);
  const hints = hintsInMemory();
  await review({ ...task, policy }, { hints });
  const head = repo.branch("other", { "src/part4x.js": moduleOf("2 - 1") });
  expect(commandsOf(await review({ ...task, head, policy }, { hints }))).toEqual(ran);
});

test.each([
  [2, "early:head"],
  [3, "tests:"],
])("with %i idle workers for its shards, a suite starts with %s", async (idle, first) => {
  const peers = { idle: async () => idle, offer: async () => undefined };
  const { ran } = await review(
    { "src/part3x.js": moduleOf(2) },
    { peers, policy: { ...PLAIN, test: { ...RULES, shards: 8 } } },
  );
  expect(ran[0]).toContain(first);
});

test("they never pass it", async () => {
  const { codes, ran, message } = await review({ "src/part3x.js": moduleOf("2 - 1"), "break-9": "" });
  expect([codes, ran.slice(0, 2)]).toEqual([["tests_failed"], ["early:head", "tests:head"]]);
  expect(message).toMatch(/: part 9$/);
});

test("files that fail alone on the base too blame nobody", async () => {
  const policy = { ...PLAIN, test: { ...RULES, select: "touch break-3; node run.js {files}" } };
  expect(await review({ "src/part3x.js": moduleOf("2 - 1") }, { policy })).toMatchObject({
    outcome: "passed",
    tests: { passed: COUNT },
  });
});

test("what failed in a series' last review runs first in its next", async () => {
  const { review } = createFixture();
  const [{ task }, hints] = [createChange({ "break-9": "" }, BASE), hintsInMemory()];
  const again = { ...task, policy: { ...policy, reuse: false }, series: "loop" };
  const attempt = async () => commandsOf(await review(again, { hints }));
  expect((await attempt())[0]).toBe("tests head");
  expect((await attempt()).slice(0, 3)).toEqual(["early head", "early base", "rerun head"]);
});
