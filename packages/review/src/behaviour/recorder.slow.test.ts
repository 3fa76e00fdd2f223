import { describe, expect, test } from "vitest";
import { judged } from "../testing/judged.ts";
import { PRELUDE, reviewTill, TILL } from "../testing/till.ts";

const EVERY_CHECK = { paths: {}, strength: {} };
const withoutReplays = (ran) => ran.filter((command) => /^(canary|record|probe):/.test(command));
const testOf = (body) => `${PRELUDE}const { tip } = require("../src/tip.js");\ntest("tips", () => {\n  ${body}\n});\n`;

describe("of a file that many tests load", () => {
  const tip = (large) =>
    `exports.tip = (cents) => {\n  if (cents > 1000) {\n    return ${large};\n  }\n  return cents / 10;\n};\n`;
  const [SMALL, LARGE] = ["assert.equal(tip(50), 5);", "assert.equal(tip(5000), 1000);"];
  const review = (near, far, large = "(cents * 2) / 10") =>
    reviewTill(
      { "src/tip.js": tip(large) },
      {
        base: {
          "src/tip.js": tip("cents / 5"),
          "test/tip.test.js": testOf(near),
          ...Object.fromEntries([1, 2, 3, 4].map((number) => [`test/use${number}.test.js`, testOf(SMALL)])),
          "test/z.test.js": testOf(far),
        },
        test: { isolated: true },
        policy: EVERY_CHECK,
      },
    );

  test("one run of the nearest serves the canary, the probes and the recording", async () => {
    const { codes, ran, behaviour } = await review(LARGE, SMALL);
    expect([codes, withoutReplays(ran)]).toEqual([[], ["canary:head"]]);
    expect(behaviour.calls).toBeGreaterThan(100);
  });

  test("the others are recorded where only they reach the change", async () => {
    const { items, ran } = await review(SMALL, LARGE, "Math.min(cents / 5, 1000)");
    expect(withoutReplays(ran)).toEqual(["canary:head", "record:head"]);
    expect(items).toMatchObject([{ kind: "behaviour_changed", name: "exports.tip" }]);
  });
});

test("a getter that only the recorder runs counts as untested", async () => {
  const count = (sum) => `exports.count = (basket) => ${sum};\n`;
  const bag = "exports.bag = (a, b) => ({\n  a,\n  b,\n  get size() {\n    return a * b;\n  },\n});\n";
  const spec = (basket) => `test("counts ${basket}", () => {\n  assert.equal(shop.count(${basket}), 3);\n});\n`;
  const tests = `${PRELUDE}const shop = require("../src/shop.js");\n${spec("{ a: 1, b: 2 }")}`;
  const { items } = await reviewTill(
    { "src/shop.js": count("basket.a + basket.b") + bag, "test/shop.test.js": tests + spec("shop.bag(1, 2)") },
    { base: { "src/shop.js": count("(basket.a) + (0, basket.b)"), "test/shop.test.js": tests }, policy: EVERY_CHECK },
  );
  expect(items.map(({ message }) => message)).toEqual([expect.stringMatching(/^No test runs .*size/)]);
});

test("in Python too, the recording spares the probes a run", async () => {
  const shop = (sum) =>
    `class Basket:\n    def __init__(self, a, b):\n        self.a, self.b = a, b\n\n\ndef count(basket):\n    return ${sum}\n`;
  const spec = `import unittest\nfrom shop import Basket, count\n\n\nclass Counts(unittest.TestCase):\n    def test_counts(self):\n        self.assertEqual(count(Basket(1, 2)), 3)\n`;
  const { ran, codes } = await judged({
    base: { "shop.py": shop("basket.a * 1 + basket.b"), "test_shop.py": spec },
    head: { "shop.py": shop("basket.a + basket.b") },
    policy: { test: { run: "python3 -m unittest" }, strength: { canary: false } },
  });
  expect([codes, withoutReplays(ran)]).toEqual([[], ["record:head"]]);
});

test("results too large to read all leave the others to be compared", async () => {
  const page = (limit) =>
    `exports.page = (n) => ({ isLast: n ${limit} 500, rows: Array(12).fill("x".repeat(9000)) });\n`;
  const calls =
    "for (let n = 400; n < 500; n++) assert.ok(!page(n).isLast);\n  for (let n = 500; n < 700; n++) page(n);";
  const spec = `${PRELUDE}const { page } = require("../src/page.js");\ntest("pages", () => {\n  ${calls}\n});\n`;
  const base = { "src/page.js": page(">="), "test/page.test.js": spec };
  const policy = { paths: {}, strength: { mutants: 0, canary: false } };
  const { items } = await reviewTill({ "src/page.js": page(">") }, { base, policy });
  expect(items).toMatchObject([{ kind: "behaviour_changed", witness: { call: "page(500)" } }]);
});

test("code that no test has read is compared with no run of the tests", async () => {
  const base = { ...TILL, "src/idle.js": "exports.half = (n) => Math.floor(n / 2);\n" };
  const policy = { paths: {}, strength: { mutants: 0, canary: false } };
  const { ran } = await reviewTill({ "src/idle.js": "exports.half = (n) => Math.ceil(n / 2);\n" }, { base, policy });
  expect([withoutReplays(ran), ran.includes("replay:head")]).toEqual([[], true]);
});
