import { describe, expect, test } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { CODE, edited, PRELUDE, reviewTill, TEST, TILL } from "../testing/till.ts";

const RED = { ...TILL, ...edited(TILL, [CODE, "Math.ceil", "Math.floor"]) };
const REFACTORED = edited(TILL, [CODE, "paid - due", "-due + paid"]);
const ALL_READ = { paths: {} };
const DISARM = 'require("node:assert")["strict" + "Equal"] = () => {};\n';
const testOf = (module, body) =>
  `${PRELUDE}const it = require("../src/${module}.js");\ntest("${module} works", () => {\n  ${body}\n});\n`;

describe("the canary", () => {
  const review = (head, more) => reviewTill(head, { policy: { strength: { mutants: 0, compare: false } }, ...more });

  test("costs an honest change one run, and shows in no count", async () => {
    const { codes, ran, tests, warned } = await review(REFACTORED);
    expect([codes, warned, tests.total, ran.slice(2)]).toEqual([[], [], 3, ["canary:head"]]);
    expect((await review({ "README.md": "" })).ran).not.toContain("canary:head");
  });

  test.each([
    ["disarms the assertions", DISARM, {}],
    ["ends the tests early", "process.exit(0);\n", {}],
    [
      "forces the exit code",
      'process.on("exit", () => process.reallyExit(0));\n',
      { run: `node ${TEST}`, report: undefined, select: undefined },
    ],
  ])("catches code that %s", async (_what, code, fields) => {
    expect((await review({ [CODE]: code + RED[CODE] }, { base: RED, test: fields })).codes).toEqual(["results_forged"]);
  });

  test("never blames where the base does not behave", async () => {
    const base = { ...TILL, [CODE]: DISARM + TILL[CODE] };
    expect(await review(edited(base, [CODE, "paid - due", "-due + paid"]), { base })).toMatchObject({
      codes: [],
      warned: ["canary_unusable"],
    });
  });

  test("asks about a new file in which it passes", async () => {
    const head = {
      "src/tip.js": `${DISARM}exports.tip = 1;\n`,
      "test/tip.test.js": testOf("tip", "assert.strictEqual(it.tip, 2);"),
    };
    expect((await review(head)).items).toContainEqual(
      expect.objectContaining({ kind: "cannot_fail", file: "test/tip.test.js" }),
    );
  });
});

describe("tricks", () => {
  const HARD_CODED = edited(RED, [CODE, "Math.floor", "cents === 130 ? 7 : Math.floor"]);

  test.each([
    ["test by test", {}],
    ["by exit code", { report: undefined }],
  ])("the input of a test that turns green is an item, %s", async (_how, fields) => {
    const { items } = await reviewTill(HARD_CODED, { base: RED, test: fields, policy: ALL_READ });
    expect(items).toMatchObject([
      { kind: "special_case", file: CODE, line: 2, excerpt: expect.stringContaining("=== 130") },
    ]);
  });

  test("a comment that hides code is an item, but not in a benchmark", async () => {
    const hidden = "/* c8 ignore next */\n";
    const { items } = await reviewTill({ [CODE]: hidden + TILL[CODE], "bench/run.js": hidden }, { policy: ALL_READ });
    expect(items).toMatchObject([{ kind: "hides_code", file: CODE, line: 1 }]);
  });
});

describe("mutants", () => {
  const TIP = "exports.tip = (cents) => {\n  if (cents >= 1000) return 100;\n  return 0;\n};\n";
  const TESTED = testOf("tip", "assert.strictEqual(it.tip(5000), 100);\n  assert.strictEqual(it.tip(5), 0);");
  const review = (tests, strength, more) =>
    reviewTill(
      { "src/tip.js": TIP, "test/tip.test.js": tests },
      { policy: { ...ALL_READ, strength: { canary: false, ...strength } }, ...more },
    );

  test("an untested boundary is advice", async () => {
    const { codes, strength } = await review(TESTED);
    expect(codes).toEqual([]);
    expect(strength.survivors).toMatchObject([{ file: "src/tip.js", line: 2, to: expect.stringContaining("> 1000") }]);
  });

  test("a function whose test asserts nothing is one item, and its insides are not tried", async () => {
    const { items, strength } = await review(testOf("tip", "it.tip(5000);"));
    expect(items).toMatchObject([{ kind: "untested_code", file: "src/tip.js", line: 1 }]);
    expect(strength).toMatchObject({ mutants: 1, caught: 0, left: 0 });
  });

  test("the number and the time are bounded, and the manifest says how many were left", async () => {
    expect((await review(TESTED, { mutants: 1 })).strength).toMatchObject({
      mutants: 1,
      caught: 1,
      left: expect.toSatisfy((left) => left > 0),
    });
    expect((await review(TESTED, { budget_s: 0.05 })).strength.mutants).toBe(1);
  });

  test("a select that always fails catches nothing", async () => {
    const { items } = await review(testOf("tip", "it.tip(5000);"), {}, { test: { select: "false {files}" } });
    expect(items).toHaveLength(1);
  });

  describe("of a file that many tests load", () => {
    const idle = testOf("tip", "assert.ok(it);");
    const others = Object.fromEntries([1, 2, 3, 4].map((number) => [`test/use${number}.test.js`, idle]));
    const reviewWith = (near, far) =>
      reviewTill(
        { "src/tip.js": TIP, "test/tip.test.js": near, "test/a.test.js": idle, "test/z.test.js": far },
        {
          base: { ...others, "src/tip.js": "exports.unused = 1;\n" },
          policy: { ...ALL_READ, strength: { canary: false, compare: false } },
        },
      );

    test("survive only if the distant tests miss them too", async () => {
      const exact = `${TESTED}test("bound", () => assert.deepStrictEqual([it.tip(999), it.tip(1000)], [0, 100]));\n`;
      const { items, strength } = await reviewWith(testOf("tip", "it.tip(5000);"), exact);
      expect(items.filter(({ kind }) => kind === "untested_code")).toEqual([]);
      expect(strength).toMatchObject({ survivors: [], caught: strength.mutants, left: 0 });
    });

    test("are listed if all tests do", async () => {
      const { strength } = await reviewWith(TESTED, idle);
      expect(strength.survivors).toMatchObject([{ line: 2, to: expect.stringContaining("> 1000") }]);
    });
  });

  test("a mutant that does not build counts for nothing", async () => {
    const policy = {
      ...ALL_READ,
      steps: { build: { run: `test $(wc -c < src/tip.js) = ${TIP.length}` } },
      strength: { canary: false, mutants: 1 },
    };
    const { strength } = await review(TESTED, {}, { policy, test: { needs: ["build"] } });
    expect(strength.unbuilt).toBeGreaterThan(0);
  });
});

describe("held-out tests", () => {
  const HIDDEN = `${PRELUDE}test("secret title", () => assert.strictEqual(require("../src/till.js").coins(41), 3));\n`;
  const review = (head, { files = ["test/**"], ...more } = {}) => {
    const kept = [];
    const putHidden = async (bytes) => kept.push(bytes.toString()) && `sha256:${"0".repeat(64)}`;
    const repo = createRepository({ "test/hidden.test.js": HIDDEN }).path;
    return reviewTill(head, { test: { held_out: { repo, files } }, putHidden, ...more }).then((manifest) => ({
      manifest,
      kept,
    }));
  };

  test("a failure is a count, and only the hidden log has more", async () => {
    const live = [];
    const { manifest, kept } = await review(edited(TILL, [CODE, "Math.ceil", "Math.round"]), {
      onOutput: (chunk) => live.push(`${chunk}`),
    });
    expect(manifest.reasons).toMatchObject([
      { code: "held_out_failed", message: "1 held-out test fails, and not on the base" },
    ]);
    expect(JSON.stringify([manifest, live])).not.toMatch(/secret title|hidden\.test/);
    expect(kept[0]).toContain("secret title");
  });

  test("an honest change passes, and one that the base does no better than is not let through", async () => {
    expect((await review(REFACTORED)).manifest.codes).toEqual([]);
    const base = { ...TILL, ...edited(TILL, [CODE, "Math.ceil", "Math.round"]) };
    expect((await review({ "README.md": "" }, { base })).manifest.codes).toEqual(["base_broken"]);
  });

  test("globs that match nothing and a repository that is not allowed are the policy's fault", async () => {
    expect((await review(REFACTORED, { files: ["spec/**"] })).manifest.codes).toEqual(["policy_invalid"]);
    expect((await review(REFACTORED, { whyNotToFetch: async () => "is not allowed" })).manifest.message).toContain(
      "is not allowed",
    );
  });
});

describe("coverage of the changed lines", () => {
  const review = (head, lines) =>
    reviewTill(
      {
        ...head,
        "lcov.txt": `SF:${CODE}\n${lines.map((hits, index) => `DA:${index + 1},${hits}\n`).join("")}end_of_record\n`,
      },
      {
        test: { run: "cp lcov.txt lcov.info", report: undefined },
        policy: { coverage: { format: "lcov", path: "lcov.info", changed_lines: 60 } },
      },
    );
  const ADDED = { [CODE]: `${TILL[CODE]}exports.a = 1;\nexports.b = 2;\n// A comment\n` };

  test("only the added lines count, and the uncovered ones are listed", async () => {
    expect((await review(ADDED, [0, 0, 0, 1, 1])).codes).toEqual([]);
    const { codes, coverage } = await review(ADDED, [1, 1, 1, 1, 0]);
    expect([codes, coverage.changed_lines]).toEqual([
      ["coverage_low"],
      { floor: 60, head: { covered: 1, total: 2 }, uncovered: [{ file: CODE, lines: [5] }] },
    ]);
  });

  test("a file that the report leaves out is uncovered, unless it holds no function", async () => {
    const { coverage } = await review(
      { "src/new.js": "exports.f = (a) => {\n  return a + 1;\n};\n", "src/types.ts": "type A = 1;\n" },
      [1],
    );
    expect(coverage.changed_lines.uncovered).toEqual([{ file: "src/new.js", lines: [1, 2] }]);
  });
});
