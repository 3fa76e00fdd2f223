import { expect, test } from "vitest";
import { createProject } from "../reuse/testing/project.ts";
import { PRELUDE } from "../testing/till.ts";

const RUN = "node --test --test-reporter=tap";
const COPY = "mkdir -p dist && cp src/*.js dist/";
const SHOP = `exports.twice = (n) => n * 2;
exports.sign = function (n) {
  if (n < 0) {
    return -1;
  }
  return n === 0 ? 0 : 1;
};
exports.Till = class {
  total(prices) {
    return prices.reduce((sum, price) => sum + price, 0);
  }
};
`;
const ALL = "[shop.twice(4), shop.sign(-1), shop.sign(0), shop.sign(1), new shop.Till().total([2, 3])]";
const EXACT = `assert.deepStrictEqual(${ALL}, [8, -1, 0, 1, 5]);`;

/** Reviews the adding of the shop, whose test loads it from the build. `builds` counts those that mutants cost. */
async function review(body, { build = COPY, reuse = true } = {}) {
  const policy = {
    steps: { build: { run: build } },
    test: { run: `${RUN} test/*.js`, report: { format: "tap" }, needs: ["build"] },
    strength: { canary: false, compare: false },
    paths: {},
    reuse,
  };
  const spec = (file, text) =>
    `${PRELUDE}const shop = require("../dist/${file}");\ntest("${file}", () => {\n  ${text}\n});\n`;
  const project = createProject({ "src/old.js": "", "test/old.js": spec("old.js", "assert.ok(shop);") }, policy);
  const manifest = await project.review({ "src/shop.js": SHOP, "test/shop.js": spec("shop.js", body) });
  const afterProbes = manifest.ran.slice(manifest.ran.indexOf("probe head"));
  return { ...manifest, builds: afterProbes.filter((command) => command === "build head").length };
}

test.each([true, false])("mutants that the tests meet through a build share one, with reuse %s", async (reuse) => {
  const { codes, strength, builds } = await review(EXACT, { reuse });
  expect([codes, strength.survivors, builds]).toEqual([[], [], 1]);
  expect(strength.caught).toBeGreaterThan(4);
});

test("what no test notices is still an item", async () => {
  const { signoff } = await review(`assert.deepStrictEqual(${ALL}.slice(1), [-1, 0, 1, 5]);`);
  expect(signoff.needed).toMatchObject([{ kind: "untested_code", name: "exports.twice" }]);
});

test.each([
  ["a build that refuses the switches", EXACT, { build: `! grep -r VETO_MUTANT src && ${COPY}` }],
  ["a test that resets its variables", `process.env = {};\n  ${EXACT}`, {}],
  ["a test that fails whenever the variable is set", `assert.ok(!process.env.VETO_MUTANT);\n  ${EXACT}`, {}],
])("with %s, each mutant is judged by itself", async (_, body, options) => {
  const { codes, strength, builds } = await review(body, options);
  expect([codes, strength.survivors]).toEqual([[], []]);
  expect(builds).toBeGreaterThan(4);
});
