const CALC = "exports.add = (a, b) => a - b;\nexports.pair = () => ({ left: 1, right: 3 });\n";
const ASSERT = 'const assert = require("node:assert");\nconst { add, pair } = require("../calc.js");\n';
const SHARED = { "package.json": "{}", "calc.js": CALC, "broken.js": "exports.one = 1;\nconst const two = 2;\n" };

const CALC_TEST = `describe("calc", () => {
  it("adds", () => {
    assert.strictEqual(add(2, 3), 5);
  });
  it("pairs", () => {
    assert.deepStrictEqual(pair(), { left: 1, right: 2 });
  });
  it("is \\x1b[32mgreen\\x1b[0m", () => {});
  it.skip("divides", () => {});
  for (const _ of [1, 2]) it("is a row", () => {});
});
`;
const hooks = (before, after) => `describe("till", () => {
  ${before}(() => {
    throw new Error("no till");
  });
  it("sells", () => {});
});
describe("door", () => {
  ${after}(() => {
    throw new Error("no key");
  });
  it("opens", () => {});
});
`;
const FAILS_ONCE = "let runs = 0;\nconst failOnce = () => assert.ok(++runs > 1);\n";
const NODE = `const { describe, it, before, after } = require("node:test");\n${ASSERT}`;
const VITEST =
  'import assert from "node:assert";\nimport { afterAll, beforeAll, describe, expect, it } from "vitest";\nimport { add, pair } from "../calc.js";\n';
const WITH_EXPECT = CALC_TEST.replace("assert.strictEqual(add(2, 3), 5)", "expect(add(2, 3)).toBe(5)").replace(
  "assert.deepStrictEqual(pair(), ",
  "expect(pair()).toEqual(",
);
const withT = (runner, equal, deepEqual, end = "") => `const ${runner};
const { add, pair } = require("../calc.js");
test("adds", async (t) => {
  t.${equal}(add(2, 3), 5);
});
test("pairs", async (t) => {
  t.${deepEqual}(pair(), { left: 1, right: 2 });
});
test("is \\x1b[32mgreen\\x1b[0m", async (t) => t.pass());
${end}`;
const LOADS_BROKEN = 'require("../broken.js");\n';

export const NODE_SAMPLES = {
  node: {
    files: {
      ...SHARED,
      "test/calc.test.js": `${NODE}${CALC_TEST}it.todo("rounds");\nit("prints", () => console.log("not ok 9 - no test"));\n`,
      "test/hooks.test.js": NODE + hooks("before", "after"),
      "test/load.test.js": LOADS_BROKEN,
    },
    runs: {
      "tap/node": "node --test --test-reporter=tap",
      "junit/node": "node --test --test-reporter=junit",
    },
  },
  jest: {
    files: {
      ...SHARED,
      "package.json": JSON.stringify({ jest: { coverageReporters: ["json", "lcovonly", "cobertura"] } }),
      "calc.js": `${CALC}exports.neg = (a) => {\n  return -a;\n};\n`,
      "test/calc.test.js": `${ASSERT}${WITH_EXPECT}it.todo("rounds");\n`,
      "test/hooks.test.js": hooks("beforeAll", "afterAll"),
      "test/load.test.js": LOADS_BROKEN,
      "test/retry.test.js": `${ASSERT}${FAILS_ONCE}jest.retryTimes(1);\nit("settles", failOnce);\n`,
    },
    runs: {
      "jest/jest": "jest -i --json --testLocationInResults --reporters=jest-junit --coverage",
      "junit/jest": "cat junit.xml",
      "istanbul/jest": "cat coverage/coverage-final.json",
      "lcov/jest": "cat coverage/lcov.info",
      "cobertura/jest": "cat coverage/cobertura-coverage.xml",
    },
    env: { JEST_JUNIT_SUITE_NAME: "{filepath}", JEST_JUNIT_REPORT_TEST_SUITE_ERRORS: "true" },
  },
  vitest: {
    files: {
      ...SHARED,
      "test/calc.test.mjs": `${VITEST}${WITH_EXPECT}it.todo("rounds");\n`,
      "test/hooks.test.mjs": VITEST + hooks("beforeAll", "afterAll"),
      "test/load.test.mjs": 'import "../broken.js";\n',
      "test/retry.test.mjs": `${VITEST}${FAILS_ONCE}it("settles", { retry: 1 }, failOnce);\n`,
    },
    runs: {
      "tap/vitest":
        "vitest --run --no-isolate --maxWorkers=1 --reporter=tap --reporter=junit --reporter=json --outputFile.junit=out.xml --outputFile.json=out.json",
      "junit/vitest": "cat out.xml",
      "jest/vitest": "cat out.json",
    },
  },
  mocha: {
    files: {
      ...SHARED,
      "test/calc.test.js": ASSERT + CALC_TEST,
      "test/hooks.test.js": hooks("before", "after"),
      "test/retry.test.js": `${ASSERT}${FAILS_ONCE}it("settles", failOnce).retries(1);\n`,
    },
    runs: { "junit/mocha": "mocha --reporter xunit", "tap/mocha": "mocha --reporter tap" },
  },
  tape: {
    files: {
      ...SHARED,
      "test/calc.test.js": withT(
        'test = require("tape")',
        "equal",
        "deepEqual",
        'test("divides", async (t) => t.skip());\ntest("throws", async () => pair.of());\n',
      ),
    },
    runs: { "tap/tape": "tape test/*.js" },
  },
  ava: {
    prepare: "npm install ava@6",
    files: {
      ...SHARED,
      "test/calc.test.js": withT(
        'test = require("ava")',
        "is",
        "deepEqual",
        'test.skip("divides", () => {});\ntest.todo("rounds");\n',
      ),
      "test/hooks.test.js":
        'const test = require("ava");\ntest.before(() => {\n  throw new Error("no till");\n});\ntest("sells", (t) => t.pass());\n',
      "test/load.test.js": LOADS_BROKEN,
    },
    runs: { "tap/ava": "ava --tap --serial" },
  },
  tap: {
    prepare: "npm install tap@21",
    files: {
      ...SHARED,
      "test/calc.test.js": withT(
        '{ test } = require("tap")',
        "equal",
        "same",
        'test("divides", { skip: true }, () => {});\ntest("rounds");\n',
      ),
      "test/load.test.js": LOADS_BROKEN,
      "test/plain.test.js": 'const t = require("tap");\nt.equal(1, 1);\nt.equal(1, 2);\n',
    },
    runs: { "tap/tap": "tap --reporter=tap --disable-coverage --jobs=1" },
  },
};
