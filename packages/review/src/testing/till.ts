import { PLAIN } from "./fixture.ts";
import { judged } from "./judged.ts";

export const PRELUDE = 'const test = require("node:test");\nconst assert = require("node:assert");\n';

/** A small project under node:test, with a helper and a fixture outside test/. */
export const TILL = {
  "src/till.js": `exports.change = (paid, due) => paid - due;
exports.coins = (cents) => Math.ceil(cents / 20);
exports.greet = (name) => "Hello " + name;
`,
  "tools/same.js":
    'const assert = require("node:assert");\nexports.same = (got, want) => assert.strictEqual(got, want);\n',
  "data/greeting.txt": "Hello Sam",
  "test/till.test.js": `${PRELUDE}const till = require("../src/till.js");
const { same } = require("../tools/same.js");

test("gives change", () => {
  assert.strictEqual(till.change(500, 380), 120);
});
test("counts coins", () => {
  assert.strictEqual(till.coins(130), 7);
});
test("greets", () => {
  same(till.greet("Sam"), require("node:fs").readFileSync("data/greeting.txt", "utf8"));
});
`,
};
export const [CODE, TEST] = ["src/till.js", "test/till.test.js"];

/** The files that each `[path, old, new]` edits. */
export function edited(files, ...edits) {
  const result = {};
  for (const [path, from, to] of edits) {
    const text = result[path] ?? files[path];
    if (!text.includes(from)) throw new Error(`${path} lacks ${from}`);
    result[path] = text.replace(from, () => to);
  }
  return result;
}

const RUN = "node --test --test-reporter=tap";

/** With `strength` off and every path waived, unless `policy` has those sections. */
export function reviewTill(head, { base = TILL, test, policy, ...more } = {}) {
  const tests = {
    run: `${RUN} test/*.test.js`,
    select: `${RUN} {files}`,
    report: { format: "tap" },
    ...test,
  };
  return judged({
    base,
    head,
    policy: { ...PLAIN, test: tests, ...policy },
    ...more,
  });
}
