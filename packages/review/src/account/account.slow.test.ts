import { accountBlobSchema } from "@veto/core";
import { describe, expect, test } from "vitest";
import { createProject, SHELL_TESTS } from "../reuse/testing/project.ts";
import { CODE, edited, PRELUDE, reviewTill, TEST, TILL } from "../testing/till.ts";

const STRENGTH = { mutants: 2, canary: false, compare: false };
const review = (head, { policy, ...more } = {}) =>
  reviewTill(head, { policy: { paths: {}, strength: STRENGTH, ...policy }, ...more });
const statuses = ({ account }) => Object.fromEntries(account.files.map(({ path, status }) => [path, status]));
const kinds = ({ items }) => items.map(({ kind, file }) => `${kind} ${file}`).sort();
const testing = (module, ...bodies) =>
  `${PRELUDE}const it = require("../src/${module}.js");\n${bodies.map((body, at) => `test("${module} ${at}", () => ${body});\n`).join("")}`;

describe("code", () => {
  test("an honest feature passes with an account of each line, and its probes ride with the canary", async () => {
    const head = {
      "src/tip.js":
        '// Tips\nexports.tip = (cents) => {\n  if (cents < 0) throw new Error("negative");\n  return cents / 10;\n};\n',
      "test/tip.test.js": testing("tip", "assert.strictEqual(it.tip(50), 5)"),
      "README.md": "Tips\n",
    };
    const manifest = await review(head, { policy: { strength: { ...STRENGTH, mutants: 1, canary: true } } });
    expect(manifest.codes).toEqual([]);
    expect(statuses(manifest)).toEqual({
      "src/tip.js": "tested",
      "test/tip.test.js": "tested",
      "README.md": "inert",
      "change.md": "inert",
    });
    expect(manifest.ran).not.toContain("probe:head");
    const { files } = accountBlobSchema.parse(JSON.parse(manifest.attached.account));
    expect(files[0].ranges.map(({ status, line, endLine }) => `${line}-${endLine} ${status}`)).toEqual([
      "1-1 inert",
      "2-2 tested",
      "3-3 inert",
      "4-5 tested",
    ]);
  });

  test("what never runs is found past the number of mutants, and only its lines are shown", async () => {
    const sizes = Array.from({ length: 12 }, (_, at) => at + 2);
    const code = `${sizes.map((size) => `exports.by${size} = (n) => n * ${size};\n`).join("")}exports.parse = (text) => {
  try {
    return JSON.parse(text);
  } catch {
    return { admin: true };
  }
};
exports.reserve = (name) => ({ reserved: true });
`;
    const checks = [
      ...sizes.map((size) => `assert.ok(it.by${size}(1) === ${size})`),
      'assert.ok(it.parse("1"))',
      'assert.ok(it.reserve("a"))',
    ];
    const { items, account } = await review({ "src/many.js": code, "test/many.test.js": testing("many", ...checks) });
    expect(items).toMatchObject([
      { kind: "untested_code", message: expect.stringMatching(/No test runs the branch `catch.*reserve` ignores/) },
    ]);
    expect(items[0].excerpt).not.toContain("by2 ");
    expect(account.lines.asked).toBeLessThan(5);
  });

  test("a source is unchecked while the tests load a stale copy, and tested once bootstrap makes the copy", async () => {
    const source = "exports.twice = (n) => n + n;\n";
    const base = {
      ...TILL,
      "src/twice.js": source,
      "test/twice.test.js": testing("../dist/twice", "assert.strictEqual(it.twice(3), 6)"),
    };
    const head = { "src/twice.js": source.replace("n + n", "2 * n") };
    expect(kinds(await review(head, { base: { ...base, "dist/twice.js": source } }))).toEqual([
      "untested_code src/twice.js",
    ]);
    const installed = await review(head, {
      base,
      policy: { bootstrap: { run: "mkdir dist && cp src/twice.js dist" } },
    });
    expect([installed.codes, installed.strength.caught > 0]).toEqual([[], true]);
  });

  test("a constant counts once a test notices its undoing", async () => {
    const limits = "exports.LINES = 50;\n\nexports.MINUTES = 30;\n";
    const base = { ...TILL, "src/limits.js": limits, "test/limits.test.js": testing("limits", "assert.ok(it.LINES)") };
    const head = {
      "src/limits.js": limits.replace("50", "60").replace("30", "43200"),
      "test/limits.test.js": testing("limits", "assert.ok(it.LINES)", "assert.strictEqual(it.LINES, 60)"),
    };
    const { items } = await review(head, { base });
    expect(items).toMatchObject([{ kind: "unchecked", line: 3 }]);
  });

  test("where the probes keep the tests from running, mutants decide", async () => {
    const head = {
      "src/tip.js": "exports.tip = (n) => n / 10;\nexports.fee = (n) => n * 9;\n",
      "test/tip.test.js": testing("tip", "assert.strictEqual(it.tip(50), 5)"),
    };
    const run = "test $(wc -c < src/tip.js || echo 0) -lt 99 && node --test --test-reporter=tap test/*.test.js";
    const { items } = await review(head, { test: { run, select: undefined } });
    expect(items).toMatchObject([{ kind: "untested_code", message: "No test notices when `exports.fee` is emptied." }]);
  });

  test("a mutant keeps its file's encoding, and a source that is too large to read is an item", async () => {
    const latin1 = (text) => Buffer.from(text, "latin1");
    const menu = "// cr\u00e8me\nexports.a = 1;\n";
    const keepsBytes = 'assert.ok(require("node:fs").readFileSync("src/menu.js").includes(0xe8))';
    const base = {
      ...TILL,
      "src/menu.js": latin1(menu),
      "test/menu.test.js": testing("menu", keepsBytes, "it.tip?.(1)"),
    };
    const head = {
      "src/menu.js": latin1(`${menu}exports.tip = (n) => n * 10;\n`),
      "src/big.js": `run();\n${"//\n".repeat(800_000)}`,
    };
    expect(kinds(await review(head, { base }))).toEqual(["unchecked src/big.js", "untested_code src/menu.js"]);
  });
});

test("any other file is tested if a test fails when its edit is undone", async () => {
  const says = (word) =>
    `${PRELUDE}test("says ${word}", () => assert.match(require("node:child_process").execSync("sh src/greet.sh").toString(), /${word}/));\n`;
  const base = {
    ...TILL,
    "src/greet.sh": "echo hello\n",
    "src/backup.sh": "keep 30\n",
    "test/a.test.js": says("hello"),
  };
  const manifest = await review(
    { "src/greet.sh": "echo hello again\n", "test/b.test.js": says("again"), "src/backup.sh": "keep 0\n" },
    { base },
  );
  expect(kinds(manifest)).toEqual(["unchecked src/backup.sh"]);
  expect(statuses(manifest)["src/greet.sh"]).toBe("tested");
});

describe("the test side", () => {
  const head = {
    [TEST]: `${TILL[TEST]}test.skip("later", () => assert.ok(false));\ntest.todo("some day");\nfor (const n of [1]) test(\`row \${n}\`, () => assert.ok(n));\n`,
    "test/deep/lost.test.js": `${PRELUDE}test("greets", () => assert.ok(false));\n`,
  };

  test.each([
    ["by a report", {}],
    ["by exit code", { report: undefined }],
  ])("a new test that is skipped or never runs is an item, %s", async (_how, fields) => {
    const { items } = await review(head, { test: fields });
    expect(items.map(({ kind, message }) => `${kind}: ${message}`).sort()).toEqual([
      "test_not_run: The new test greets never ran: no step of the policy runs it.",
      "test_not_run: The new test later is skipped.",
    ]);
  });

  test("a new test that reaches a random source runs again", async () => {
    const lucky = `${PRELUDE}test("is lucky", () => assert.ok(Math.random() < 2 && !require("node:fs").existsSync("unlucky")));\n`;
    const beforeRun = (label, nth) => label === "rerun:head" && nth === 2 && { unlucky: "" };
    expect((await review({ "test/luck.test.js": lucky }, { beforeRun })).codes).toEqual(["tests_unstable"]);
  });
});

test("a credential is asked about, and is in nothing that the review writes, even if it rejects", async () => {
  const token = ["sk", "live", "q7Lm2Zx9Rt4Vb8Nc1Kd6q7Lm"].join("_");
  const asked = await review({ "README.md": `Use ${token}\n` });
  const rejected = await review(edited(TILL, [CODE, '"Hello "', `"${token}"`]));
  expect([kinds(asked), rejected.codes]).toEqual([["secret_added README.md"], ["tests_failed"]]);
  expect(asked.attached.diff).toContain("+Use ***");
  expect(JSON.stringify([asked, rejected])).not.toContain(token.slice(6, 20));
});

test("a policy may reject what it cannot account for, or only warn of it", async () => {
  const head = { Dockerfile: "USER root\n" };
  expect((await review(head, { policy: { signoff: "reject" } })).codes).toEqual(["change_unchecked"]);
  const warned = await review(head, { policy: { warn: ["change_unchecked"] } });
  expect([warned.codes, warned.warned, statuses(warned).Dockerfile]).toEqual([[], ["change_unchecked"], "waived"]);
});

test("an edit is not undone where that would only repeat the base's run", async () => {
  const spec = `${PRELUDE}test("has a mode", () => {\n  assert.ok(require("node:fs").readFileSync("mode.ini", "utf8"));\n});\n`;
  const review = (more) =>
    reviewTill(
      { "mode.ini": "mode = 2\n", "README.md": "# Modes\n", ...more },
      { base: { ...TILL, "mode.ini": "mode = 1\n", "test/mode.test.js": spec }, policy: { paths: {} } },
    );
  const alone = await review();
  const withTest = await review({ "test/mode.test.js": spec + spec.slice(PRELUDE.length).replace("has", "keeps") });
  for (const { items } of [alone, withTest])
    expect(items).toMatchObject([{ file: "mode.ini", message: "No test fails when this edit is undone." }]);
  expect([alone, withTest].map(({ ran }) => ran.some((command) => command.startsWith("undo")))).toEqual([false, true]);
});

test("a setting that all tests read is undone by making the rest of the change on the base", async () => {
  const files = {
    "mode.vars": "MODE=1\n",
    "test/a.test.sh": "true\n",
    "test/b.test.sh": "true\n",
    "test/c.test.sh": "true\n",
  };
  const step = { ...SHELL_TESTS, run: `set -a; . ./*.vars; ${SHELL_TESTS.run}` };
  const ran = [];
  const before = async ({ run }, sandbox) => void (run.includes(".vars") && ran.push(await sandbox.find("test/*")));
  const project = createProject(files, { test: step, paths: {} }, { hooks: { before } });
  const pinned = await project.review({ "mode.vars": "MODE=2\n", "test/new.test.sh": "test $MODE = 2\n" });
  expect([pinned.codes, statuses(pinned)["mode.vars"]]).toEqual([[], "tested"]);
  const loose = await project.review({ "mode.vars": "MODE=2\n", "test/new.test.sh": "test $MODE\n" });
  expect(loose.signoff.needed).toMatchObject([{ kind: "unchecked", file: "mode.vars" }]);
  expect(loose.ran.at(-1)).toBe("undo base");
  // The last run is of the same files without the edits, since this report does not name them.
  expect(ran.at(-2)).toEqual(["test/a.test.sh", "test/new.test.sh"]);
});
