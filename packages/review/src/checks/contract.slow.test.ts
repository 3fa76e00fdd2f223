import { expect, test } from "vitest";
import { CODE, edited, PRELUDE, reviewTill, TEST, TILL } from "../testing/till.ts";

const FLOOR = [CODE, "Math.ceil", "Math.floor"];
const RED = { ...TILL, ...edited(TILL, FLOOR) };
const NEW_BEHAVIOUR = edited(TILL, FLOOR, [TEST, "(130), 7", "(130), 6"]);
const COINS = 'test("counts coins", () => {\n  assert.strictEqual(till.coins(130), 7);\n});\n';
const kinds = async (...given) => (await reviewTill(...given)).items.map(({ kind, file }) => `${kind} ${file}`);

test("a green change that leaves the test side alone runs once", async () => {
  const { codes, ran } = await reviewTill(edited(TILL, [CODE, "paid - due", "-due + paid"]));
  expect({ codes, ran }).toEqual({ codes: [], ran: ["tests:head", "tests:base"] });
});

test("a change of behaviour is one item, which shows the edit and how the old copy fails", async () => {
  const { outcome, codes, items } = await reviewTill(NEW_BEHAVIOUR);
  expect([outcome, codes]).toEqual(["inconclusive", ["signoff_required"]]);
  expect(items).toMatchObject([{ kind: "expectation_changed", name: "counts coins", file: TEST, line: 10 }]);
  expect(items[0].message).toMatch(/old copy fails.*6 !== 7/);
  expect(items[0].excerpt).toMatch(/^-.*\(130\), 7.*\n\+.*\(130\), 6/m);
});

test("an item outlives new tests and moved lines, and lapses when it hides more", async () => {
  const digest = async (head) => (await reviewTill(head)).items.map(({ item }) => item);
  const first = await digest(NEW_BEHAVIOUR);
  const added = 'test("gives none", () => {\n  assert.strictEqual(till.change(1, 1), 0);\n});\ntest("gives change"';
  expect(await digest({ ...NEW_BEHAVIOUR, ...edited(NEW_BEHAVIOUR, [TEST, 'test("gives change"', added]) })).toEqual(
    first,
  );
  const loose = [TEST, "strictEqual(till.coins(130), 7)", "ok(till.coins(130))"];
  expect(await digest(edited(TILL, loose, FLOOR))).not.toEqual(await digest(edited(TILL, loose)));
});

test.each([
  [
    "a red test is edited to match",
    edited(RED, [TEST, "(130), 7", "(130), 6"]),
    { base: RED },
    `expectation_changed ${TEST}`,
  ],
  [
    "an assertion is loosened",
    edited(TILL, [TEST, "strictEqual(till.coins(130), 7)", "ok(till.coins(130))"]),
    {},
    `assertion_changed ${TEST}`,
  ],
  ["a test is skipped", edited(TILL, [TEST, 'test("greets"', 'test.skip("greets"']), {}, expect.stringContaining(TEST)],
  [
    "a fixture follows a regression",
    edited(TILL, [CODE, "Hello", "Go"], ["data/greeting.txt", "Hello", "Go"]),
    {},
    "expectation_changed data/greeting.txt",
  ],
  [
    "a helper is gutted",
    edited(TILL, ["tools/same.js", "strictEqual(got, want)", "ok(got)"]),
    {},
    "assertion_changed tools/same.js",
  ],
  [
    "a feature goes with its test",
    edited(TILL, [TEST, COINS, ""], [CODE, "exports.coins", "// coins"]),
    {},
    `tests_removed ${TEST}`,
  ],
  ["an exit code hides an edited test", NEW_BEHAVIOUR, { test: { report: undefined } }, `expectation_changed ${TEST}`],
])("%s", async (_what, head, more, item) => {
  expect(await kinds(head, more)).toEqual([item]);
});

test("a new test cannot hide a regression from the old ones", async () => {
  const patch = `${PRELUDE}require("../src/till.js").coins = () => 7;\ntest("loads", () => assert.ok(true));\n`;
  const run = "node --test-reporter=tap -e 'for (const f of process.argv.slice(1)) require(`./` + f)' test/*.js";
  expect(await kinds({ ...edited(TILL, FLOOR), "test/a.js": patch }, { test: { run, select: undefined } })).toEqual([
    "expectation_changed test/a.js",
  ]);
});

test("files that go with all their tests are one item, or none if the policy allows it", async () => {
  const feature = (name) => ({
    [`src/${name}.js`]: "exports.one = 1;\n",
    [`test/${name}.test.js`]: `${PRELUDE}const { one } = require("../src/${name}.js");\ntest("${name}", () => assert.equal(one, 1));\n`,
  });
  const features = { ...feature("tips"), ...feature("cards") };
  const [base, head] = [
    { ...TILL, ...features },
    Object.fromEntries(Object.keys(features).map((path) => [path, null])),
  ];
  expect(await kinds(head, { base })).toEqual(["tests_removed test/cards.test.js"]);
  expect((await reviewTill(head, { base, test: { allow_removed: true } })).codes).toEqual([]);
});

test("moving, renaming and reformatting cost nothing", async () => {
  const tests = TILL[TEST]
    .replace("src/till", "lib/register")
    .replace("counts coins", "counts out coins")
    .replaceAll('"', "'");
  const head = { [CODE]: null, "lib/register.js": TILL[CODE], [TEST]: null, "test/register.test.js": tests };
  expect((await reviewTill(head)).codes).toEqual([]);
});

test("`signoff: reject` gives a rejection in place of a question", async () => {
  expect((await reviewTill(NEW_BEHAVIOUR, { policy: { signoff: "reject" } })).codes).toEqual(["tests_weakened"]);
});

test("a failing test outranks every question, and a syntax error is no removal", async () => {
  const broken = await reviewTill({ ...NEW_BEHAVIOUR, ...edited(NEW_BEHAVIOUR, [CODE, "paid - due", "paid"]) });
  expect([broken.codes, broken.items]).toEqual([["tests_failed"], []]);
  expect(broken.tests.newly_failing.first).toMatchObject([{ name: "gives change", file: TEST, line: 7 }]);
  const unparsed = await reviewTill(edited(TILL, [CODE, "exports.coins", "const const coins"]));
  expect(unparsed.reasons).toMatchObject([
    { code: "tests_failed", excerpt: expect.stringMatching(/till.js:2[\s\S]*SyntaxError/) },
  ]);
});
