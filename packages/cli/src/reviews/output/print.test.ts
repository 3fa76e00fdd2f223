import { DEFAULT_POLICY } from "@veto/core";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { manifestOf } from "../testing/samples.ts";
import { manifestPrinter } from "./print.ts";

function printed(manifests, flags = {}, { env = {}, isTTY = false, origin = "fleet" } = {}) {
  let out = "";
  const print = manifestPrinter({ env, stdout: { isTTY, write: (text) => (out += text) } }, flags, origin);
  for (const manifest of manifests) print(manifest);
  return out;
}

const HEAD = "4f2a91c".padEnd(40, "0");
const LOG = { test_log: `sha256:${"0".repeat(64)}` };
const COMMIT = { kind: "commit", repo: "/r", base: "main", head: "topic" };
const named = (...first) => ({ count: first.length, first });
const failing = (...objections) => [{ name: "tests", message: "", objections }];
const testsWith = (groups) => ({
  ...{ total: 9, passed: 5, failed: 3, skipped: 1 },
  ...Object.fromEntries(
    ["newly_failing", "failing_on_base", "fixed", "removed", "renamed", "flaky"].map((g) => [g, named()]),
  ),
  ...groups,
});

const VETOED = manifestOf({
  task: { ...COMMIT, review: { pass: true, score: 0.41, next_hint: "Test the edges." } },
  subject: { head: HEAD },
  checks: failing({ code: "tests_failed", message: "3 tests pass on the base and fail now" }),
  warnings: [{ code: "tests_flaky", message: "1 test passed on a retry" }],
  artifacts: LOG,
  tests: testsWith({
    newly_failing: { count: 3, first: [{ name: "adds", suite: "calc", message: "expected 5,\n  got -1" }] },
    fixed: named({ name: "divides" }),
    removed: named({ name: "rounds" }),
    flaky: named({ name: "connects", message: "timed out" }),
  }),
  coverage: { lines: { floor: 90, head: { covered: 89_999, total: 100_000 }, base: { covered: 29, total: 100 } } },
  series: { name: "calc", attempt: 3, score_history: [0.4, 0.41, 0.41], plateau: true },
});

/** A manifest with `text` wherever a task, a repository or a reviewer can write. */
function saying(text, count = 1) {
  const tests = named(...Array(count).fill({ name: text, suite: text, message: text, excerpt: text }));
  const item = { item: LOG.test_log, kind: text, name: text, file: text, message: text, excerpt: text };
  const signoff = { needed: [item], given: [{ ...item, by: text, why: text, at: "2026-01-01T00:00:00Z" }] };
  const manifest = manifestOf({
    id: text,
    task: { ...COMMIT, base: text, review: { pass: true, next_hint: text } },
    checks: failing(...Array(count).fill({ code: "tests_failed", message: text, step: text, excerpt: text })),
    warnings: Array(count).fill({ code: text, message: text }),
    artifacts: LOG,
    tests: testsWith({ newly_failing: tests, fixed: tests, removed: tests, flaky: tests }),
    coverage: { [text]: { floor: 1, head: { covered: 0, total: 0 } } },
    reproduction: { command: text, runs: 1, failures: 0, reproduced: 0, exit_codes: [0] },
    series: { name: text, attempt: 1, score_history: [], plateau: false },
  });
  const strength = { mutants: 1, caught: 0, survivors: [{ file: text, line: 1, from: text, to: text }] };
  return { ...manifest, signoff, strength, step_tests: { [text]: testsWith({ flaky: named({ name: text }) }) } };
}

test("a person reads what happened, whose fault it is and what to do next", () => {
  expect(printed([VETOED])).toBe(`✗ rejected  4f2a91c on main  (0.0 s)
  tests_failed (the change's fault)  3 tests pass on the base and fail now
    → Fix the failing tests. The log has their output.
  warning tests_flaky  1 test passed on a retry
  Newly failing (3)
    adds  calc: expected 5, got -1
    and 2 more, in the artifact test_results
  Removed or skipped (1)
    rounds
  Flaky (1)
    connects  timed out
  Fixed (1)
    divides
  Reviewer  approves, score 0.41
  Hint      Test the edges.
  Tests     5 passed, 3 failed, 1 skipped, of 9
  Coverage  lines 89.99% (floor 90%, base 29%)
  Series    calc, attempt 3
  Scores    0.4 → 0.41 → 0.41 (a plateau: stop, or try another approach)
  Id        r1
  Full log  veto logs r1
`);
});

test("a finding gives its rate, and one that does not reproduce warrants no change", () => {
  const finding = (failures, reproduced) =>
    manifestOf({
      task: { kind: "finding", repo: "/r", head: HEAD, finding: { title: "It hangs", confidence: "low" } },
      policy: DEFAULT_POLICY,
      checks: [{ name: "reproduce", message: "", objections: [] }],
      reproduction: { command: "make check", runs: 5, failures, reproduced, exit_codes: [] },
    });
  expect(printed([finding(0, 0)])).toMatch(/^✓ not_reproduced {2}It hangs at 4f2a91c.*\n.*No change is warranted/);
  expect(printed([finding(3, 2)])).toContain("reproduced in 2 of 5 runs; 1 failed in another way");
});

test("a broken environment is said not to be the change's fault, also under a code from a later release", () => {
  const manifest = manifestOf({ checks: failing({ code: "commit_missing", message: "no such commit" }) });
  manifest.reasons.push({ code: "constructor", owner: "environment", message: "new" });
  const text = printed([manifest]);
  expect(text).toMatch(/^\? inconclusive.*\n.*the change is not to blame/);
  expect(text).toContain("  constructor (the environment's fault)  new\n  Id");
});

test("colour is for a terminal that wants it", () => {
  const isColoured = (options) => printed([VETOED], {}, options).includes("\u001b[");
  const cases = [{ isTTY: true }, {}, { isTTY: true, env: { NO_COLOR: "1" } }];
  expect(cases.map(isColoured)).toEqual([true, false, false]);
});

test("users' text can neither steer a terminal nor pass for a result", () => {
  const text = printed([saying("x\u001b[2J\r\u202e\n✓ approved")]);
  expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(text.split("\n").filter((line) => /^\S/.test(line))).toEqual([expect.stringMatching(/^✗ rejected/)]);
});

test("the command for the log can be pasted into a shell, and reaches the store that holds it", () => {
  const manifest = { ...VETOED, id: "-it's $(mine)" };
  const options = { origin: "local", env: { VETO_URL: "http://veto.invalid" } };
  expect(printed([manifest], {}, options)).toContain("veto logs --local -- '-it'\\''s $(mine)'\n");
  expect(printed([manifest], {}, { origin: "file" })).not.toContain("veto logs");
});

test("a comment names the outcome, the advice and the tests", () => {
  const comment = printed([VETOED], { format: "markdown" });
  expect(comment).toMatch(/^### ❌ Veto: rejected\n/);
  expect(comment).toContain("<br>Fix the failing tests.");
  expect(comment).toContain("**Newly failing**\n\n- `adds` in `calc`: `expected 5, got -1`\n- and 2 more\n");
});

test.for([
  "@evil #1 http://evil.invalid :evil:",
  "` <img src=evil> `` [evil](x) ```",
  "evil\n\n# evil\r- evil\u2028</code>evil",
  "evil\\",
  `${"`".repeat(90)} @evil`,
])("in a comment, %j stays inside code", (text) => {
  const html = new MarkdownIt({ html: true, linkify: true }).render(printed([saying(text)], { format: "markdown" }));
  expect(html).toContain("evil");
  expect(html.replace(/<code>[^<]*<\/code>/g, "")).not.toContain("evil");
});

test("any number of manifests of any size fit one comment, which says that it is cut", () => {
  const comment = printed(Array(20).fill(saying("語".repeat(5000), 100)), { format: "markdown" });
  expect(Buffer.byteLength(comment)).toBeLessThan(61_000);
  expect(comment).toMatch(/The rest is cut.*\n$/);
});

test("a diff that was only read does not seem to have been tested", () => {
  expect(printed([manifestOf({})])).toContain("none ran");
  expect(printed([manifestOf({ task: { kind: "patch", patch: "x", repo: "/r" } })])).not.toContain("none ran");
});

const ITEM = {
  item: `sha256:${"ab".repeat(32)}`,
  ...{ kind: "expectation_changed", name: "ships", file: "test/shop.js", line: 14 },
  ...{ message: "its old copy fails", excerpt: "-  equal(750)\n+  equal(500)" },
};
const ASKED = {
  ...manifestOf({ task: COMMIT, subject: { head: HEAD, base: "b".repeat(40), tree: "c".repeat(40), merged: true } }),
  outcome: "inconclusive",
  reasons: [{ code: "signoff_required", owner: "repository", message: "its old copy fails" }],
  signoff: {
    needed: [ITEM],
    given: [{ ...ITEM, name: "taxes", by: "lead", why: "New rate", at: "2026-01-02T00:00:00Z" }],
  },
  step_tests: {
    e2e: testsWith({ flaky: named({ name: "connects", file: "e2e.js", line: 3, side: "base", excerpt: "a\n  b" }) }),
  },
  strength: {
    mutants: 2,
    caught: 1,
    unbuilt: 0,
    left: 122,
    survivors: [{ file: "shop.js", line: 2, from: "<", to: "<=" }],
  },
  coverage: {
    changed_lines: { floor: 0, head: { covered: 1, total: 5 }, uncovered: [{ file: "shop.js", lines: [3, 4, 5, 9] }] },
  },
};

test("the account leads, a witness is spelled out, and a hidden character shows", () => {
  const witness = { call: "cancel(9)", old: "throws", new: "returns" };
  const text = printed([
    {
      ...ASKED,
      account: { lines: { tested: 290, inert: 18, asked: 4, waived: 0 }, files: [] },
      behaviour: { intended: [{ ...witness, call: "split(1)", file: "shop.js" }] },
      signoff: { needed: [{ ...ITEM, witness, excerpt: "+a\u200bb" }], given: [] },
    },
  ]);
  expect(text.split("\n")[1]).toBe("  312 lines: 290 tested, 18 harmless, 4 to read");
  expect(text).toContain("      call  cancel(9)\n      old   throws\n      new   returns\n      │ +a⟨U+200B⟩b\n");
  expect(text).toContain("that tests pin (1)\n    shop.js\n      call  split(1)");
});

test("a maintainer reads each item, where it is, and how to sign it off", () => {
  expect(printed([ASKED])).toBe(`? needs sign-off  4f2a91c on main  (0.0 s)
  Veto cannot tell whether these edits are intended. A maintainer has to read the items below.
  To sign off (1)
    ships  expectation_changed  test/shop.js:14
      its old copy fails
      │ -  equal(750)
      │ +  equal(500)
      → veto signoff --item abababababab --why "…" r1
  Signed off (1)
    taxes  expectation_changed  test/shop.js:14
      by lead on 2026-01-02: New rate
  Flaky in e2e (1)
    connects  e2e.js:3: flaked on the base
      │ a
      │   b
  Surviving mutants (1)
    shop.js:2: < → <=
  Uncovered changed lines (1)
    shop.js:3-5, 9
  Merge     judged as merged into bbbbbbb, which gives the tree ccccccc
  Tests     e2e: 5 passed, 3 failed, 1 skipped, of 9
  Coverage  changed_lines 20% (floor 0%)
  Mutants   1 of 2 caught, 122 not tried
  Id        r1
`);
  const html = new MarkdownIt().render(printed([ASKED], { format: "markdown" }));
  for (const part of [
    "needs sign-off",
    "<pre><code>-  equal(750)\n+  equal(500)\n</code></pre>",
    "<code>veto signoff --item",
    "shop.js:3-5, 9",
  ]) {
    expect(html).toContain(part);
  }
});
