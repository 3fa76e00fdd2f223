import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  decide as decideBy,
  manifestSchema,
  parseTask,
  REASON_CODES,
  REASONS,
  replayOf,
  reportSchema,
  resolvePolicy,
  signoffItem,
  toManifest,
  unreviewedReport,
  WARNABLE,
} from "./index.ts";

const AT = "2026-01-01T00:00:00.000Z";
const RUN = { worker: "w", sandbox: "bubblewrap", attempts: 1, started_at: AT, finished_at: AT };
const check = (name, ...codes) => ({ name, message: "", objections: codes.map((code) => ({ code, message: code })) });

const RULES = [
  { name: "tests", needs: "sandbox" },
  { name: "coverage", needs: "sandbox", demandedBy: (policy) => policy.coverage !== undefined },
];
const decide = (report, signoffs) => decideBy(report, RULES, signoffs);

function report({ task = {}, policy = {}, ...fields } = {}) {
  const parsed = parseTask({ kind: "commit", repo: "/r", head: "change", ...task });
  return reportSchema.parse({
    id: "a",
    tenant: "default",
    submitter: "operator",
    accepted_at: AT,
    task: parsed,
    subject: { head: "1".repeat(40), base: "2".repeat(40), merged: true },
    artifacts: {},
    policy: policy && resolvePolicy({ policy }).policy,
    policy_source: policy && "task",
    checks: [check("tests")],
    warnings: [],
    run: RUN,
    ...fields,
  });
}
const summary = (given) => {
  const { outcome, reasons } = decide(report(given));
  return [outcome, ...reasons.map(({ code }) => code)];
};

describe("the three laws", () => {
  const checksOf = (codes) =>
    fc
      .array(
        fc.record({
          name: fc.constantFrom("tests", "paths", "review"),
          codes: fc.subarray(codes, { maxLength: 2 }),
          skipped: fc.boolean(),
        }),
        { maxLength: 4 },
      )
      .map((list) => list.map(({ name, codes, skipped }) => ({ ...check(name, ...codes), skipped })));
  const policy = fc.option(
    fc.record({
      warn: fc.subarray([...WARNABLE]),
      review: fc.record({ coerce: fc.constantFrom("strict", "lenient") }),
    }),
  );
  const holds = (...args) => fc.assert(fc.property(...args), { seed: 7, numRuns: 500 });

  test("nothing turns a rejection into an approval", () => {
    const refusal = fc.constantFrom({ pass: false, score: 1 }, '{pass: "no"}', "LGTM", '{"pass": true');
    holds(refusal, checksOf(REASON_CODES), policy, (review, checks, policy) => {
      expect(summary({ task: { review }, checks, policy })[0]).toBe("rejected");
    });
  });

  test("a pass needs evidence, and everything else has a named reason", () => {
    holds(fc.constantFrom({ pass: true }, undefined), checksOf(REASON_CODES), policy, (review, checks, policy) => {
      const [outcome, ...codes] = summary({ task: { review }, checks, policy });
      const tested = checks.find(({ name }) => name === "tests")?.skipped === false;
      const clean = checks.every(({ objections }) => objections.every(({ code }) => policy?.warn.includes(code)));
      if (policy && tested && clean) expect([outcome, codes]).toEqual([review ? "approved" : "passed", []]);
      else expect([["rejected", "inconclusive"].includes(outcome), codes.length > 0]).toEqual([true, true]);
    });
  });

  test("a broken environment or repository is never blamed on the change", () => {
    const notTheChanges = REASON_CODES.filter((code) => ["environment", "repository"].includes(REASONS[code].owner));
    holds(checksOf(notTheChanges), policy, (checks, policy) => {
      expect(summary({ task: { review: { pass: true } }, checks, policy })[0]).not.toBe("rejected");
    });
  });
});

describe("the three laws, with sign-offs in play", () => {
  const ITEMS = ["a", "b", "c"].map((name) => signoffItem({ kind: "k", name, message: "", excerpt: "" }, name));
  const ASKED = ["tests_weakened", "tests_removed", "harness_changed", "tests_prove_nothing", "signoff_required"];
  const answer = ({ item }) => ({ item, by: "lead", why: "intended", at: AT });
  // A worker may attach an item to any objection.
  const objection = fc.record(
    { code: fc.oneof(fc.constantFrom(...ASKED), fc.constantFrom(...REASON_CODES)), item: fc.constantFrom(...ITEMS) },
    { requiredKeys: ["code"] },
  );
  const cases = fc.record({
    objections: fc.array(objection, { maxLength: 3 }),
    signed: fc.subarray(ITEMS),
    signoff: fc.constantFrom("ask", "reject"),
    review: fc.constantFrom({ pass: true }, { pass: false }, "unreadable", undefined),
    ranTests: fc.boolean(),
  });
  const holds = (law) =>
    fc.assert(
      fc.property(cases, (given) => {
        const { objections, signed, signoff, review, ranTests } = given;
        const objecting = { name: "other", message: "", objections: objections.map((it) => ({ message: "", ...it })) };
        const made = report({
          task: { review },
          policy: { signoff },
          checks: [objecting, ...(ranTests ? [check("tests")] : [])],
        });
        law(decide(made, signed.map(answer)), decide(made, []), given);
      }),
      { seed: 7, numRuns: 700 },
    );

  test("a sign-off neither lifts a rejection nor makes one", () => {
    holds((signed, unsigned) => {
      expect(signed.outcome === "rejected").toBe(unsigned.outcome === "rejected");
      if (signed.outcome === "rejected")
        expect([signed.reasons, signed.signoff]).toEqual([unsigned.reasons, undefined]);
    });
  });

  test("a pass needs every check, and an answer to each objection, which the manifest records", () => {
    let passes = 0;
    holds(({ outcome, reasons, signoff }, _, { objections, signed, ranTests }) => {
      if (!["approved", "passed"].includes(outcome)) return void expect(reasons).not.toEqual([]);
      expect(
        ranTests &&
          objections.every(({ code, item }) => ASKED.includes(code) && signed.some((it) => it.item === item?.item)),
      ).toBe(true);
      expect(signoff?.given.map(({ item }) => item) ?? []).toEqual(objections.map(({ item }) => item.item));
      passes += Number(objections.length > 0);
    });
    expect(passes).toBeGreaterThan(0);
  });

  test("a sign-off answers no fault of the environment, which is never the change's", () => {
    const ofEnvironment = ({ reasons }) =>
      reasons.filter(({ code, message }) => REASONS[code].owner === "environment" && message === "");
    holds((signed, unsigned, { objections, review }) => {
      expect(ofEnvironment(signed)).toEqual(ofEnvironment(unsigned));
      const isInnocent = review?.pass === true && objections.every(({ code }) => REASONS[code].owner === "environment");
      if (isInnocent) expect(signed.outcome).not.toBe("rejected");
    });
  });
});

test("a report does not pass without the merge that its policy or its task demands", () => {
  const subject = { head: "1".repeat(40), base: "2".repeat(40) };
  expect(summary({ subject })).toEqual(["inconclusive", "internal_error"]);
  expect(summary({ subject, policy: { merge: false }, task: { merge: true } })).toEqual([
    "inconclusive",
    "internal_error",
  ]);
  expect(summary({ subject, task: { merge: false } })).toEqual(["passed"]);
});

test.each([
  [{ pass: true, score: 0.7 }, ["approved"]],
  [{ pass: true, score: 0.69 }, ["rejected", "score_low"]],
  [{ pass: true, score: 3 }, ["rejected", "score_low"]],
  [{ pass: true }, ["rejected", "score_low"]],
  [undefined, ["rejected", "review_missing"]],
])("under a required review with a minimum score, %j gives %j", (review, expected) => {
  expect(summary({ task: { review }, policy: { review: { required: true, min_score: 0.7 } } })).toEqual(expected);
});

test("a reply that the unread policy might allow is not rejected for an outage", () => {
  const task = { review: { pass: "sure" } };
  expect(summary({ task })).toEqual(["rejected", "review_invalid"]);
  expect(summary({ task, policy: null, checks: [check("fetch", "repo_unreachable")] })).toEqual([
    "inconclusive",
    "repo_unreachable",
  ]);
});

test("a warned reason and a clamped score are warnings, and the check passes", () => {
  const given = { task: { review: { pass: true, score: 9 } }, policy: { warn: ["path_forbidden"] } };
  const decision = decide(report({ ...given, checks: [check("paths", "path_forbidden"), check("tests")] }));
  expect(decision.outcome).toBe("approved");
  expect(decision.warnings.map(({ code }) => code)).toEqual(["score_clamped", "path_forbidden"]);
  expect(decision.checks.map(({ status }) => status)).toEqual(["pass", "pass", "pass"]);
});

test.each([
  [{ runs: 1, failures: 0, reproduced: 0 }, [], ["not_reproduced"]],
  [{ runs: 3, failures: 1, reproduced: 1 }, [], ["reproduced"]],
  [{ runs: 1, failures: 1, reproduced: 0 }, ["symptom_mismatch"], ["inconclusive", "symptom_mismatch"]],
  [{ runs: 1, failures: 1, reproduced: 0 }, [], ["inconclusive", "internal_error"]],
  [undefined, [], ["inconclusive", "internal_error"]],
])("a finding with %j and %j is %j", (runs, codes, expected) => {
  const task = { kind: "finding", finding: { title: "t", confidence: "low" } };
  const reproduction = runs && { command: "c", exit_codes: [], ...runs };
  expect(summary({ task, reproduction, checks: [check("reproduce", ...codes)] })).toEqual(expected);
});

test("a task that nobody checked is cancelled or inconclusive, but a rejection in it stands", () => {
  const exhausted = { objection: { code: "attempts_exhausted", message: "" } };
  const outcome = (review, ending) => decide(unreviewedReport(report({ task: { review } }), ending, RUN)).outcome;
  expect(outcome({ pass: true }, { cancelled: "by its owner" })).toBe("cancelled");
  expect(outcome({ pass: true }, exhausted)).toBe("inconclusive");
  expect(outcome({ pass: false }, exhausted)).toBe("rejected");
});

test("the verdict's digest follows the outcome, and not who ran it or when", () => {
  const manifestOf = (given) => manifestSchema.parse(toManifest(report(given), decide(report(given))));
  const { verdict_digest } = manifestOf({});
  expect(manifestOf({ id: "b", run: { ...RUN, worker: "x", attempts: 2 } }).verdict_digest).toBe(verdict_digest);
  expect(manifestOf({ checks: [check("tests", "tests_failed")] }).verdict_digest).not.toBe(verdict_digest);
  expect(replayOf(manifestOf({ task: { id: "a", series: "s", supersede: true } }))).toEqual({
    kind: "commit",
    repo: "/r",
    head: "1".repeat(40),
    base: "2".repeat(40),
  });
});

test("a report that lacks a check which its policy demands does not pass, and lists it as skipped", () => {
  const policy = { coverage: { format: "lcov", path: "c", lines: 1 } };
  expect(decide(report({ policy }))).toMatchObject({
    reasons: [{ code: "internal_error", message: "the coverage check did not run" }],
    checks: [{ name: "review" }, { name: "tests" }, { name: "coverage", status: "skipped" }],
  });
});

test("what the task sets holds, whatever policy the worker reports", () => {
  const review = { pass: true, score: 0.1 };
  expect(summary({ task: { review, policy: { review: { min_score: 0.5 } } } })).toEqual(["rejected", "score_low"]);
  const forbidden = { checks: [check("tests", "path_forbidden")], policy: { warn: ["path_forbidden"] } };
  expect(summary({ task: { policy: { warn: [] } }, ...forbidden })).toEqual(["rejected", "path_forbidden"]);
  expect(summary({ task: { policy: { coverage: { format: "lcov", path: "c", lines: 1 } } } })[0]).toBe("inconclusive");
});
