import { expect, test } from "vitest";
import { judgedPlainly, tap } from "../testing/judged.ts";

const review = (policy, head = {}, base = { "src/a": "" }) =>
  judgedPlainly({ base, head, policy: { test: { run: "true" }, ...policy } });

test("a step that fails only on the change is named, with the lines that show why", async () => {
  const lint = { run: "echo 'error: known'; seq 100; grep -rn error src && exit 1; seq 100" };
  const { reasons, statuses, attached } = await review({ steps: { lint } }, { "src/b": "error\n" });
  expect(reasons).toMatchObject([
    { code: "step_failed", step: "lint", excerpt: expect.stringContaining("src/b:1:error") },
  ]);
  expect(reasons[0].excerpt).not.toContain("known");
  expect(statuses).toMatchObject({ lint: "fail", tests: "skipped" });
  expect(Object.keys(attached)).toEqual(["diff", "lint_log", "base_lint_log"]);
});

test("a step that fails on the base too blames nobody, and hides no failing test", async () => {
  const steps = { lint: { run: "false" } };
  expect(await review({ steps })).toMatchObject({
    codes: ["base_broken"],
    message: "`false` exits with 1; the same happens on the base",
  });
  expect((await review({ steps, test: { run: "test ! -e bug" } }, { bug: "" })).outcome).toBe("rejected");
});

test("a step sees what the steps that it needs wrote, on each side, and nothing of the others", async () => {
  const writes = (name, needs) => ({ run: `mkdir -p out && echo > out/${name}`, needs });
  const steps = { late: writes("late", ["a"]), a: writes("a"), b: writes("b"), other: { run: "rm -r src" } };
  const run = 'test -d src && test "$(echo out/*)" = "out/a out/b out/late" && test ! -e bug';
  const policy = { steps, test: { run, needs: ["late", "b"] } };
  expect(await review(policy)).toMatchObject({
    codes: [],
    ran: ["a:head", "late:head", "b:head", "other:head", "b:head", "tests:head"],
  });
  expect((await review(policy, { bug: "" })).codes).toEqual(["tests_failed"]);
});

test("a step whose need does not pass is not run, and the review does not pass", async () => {
  const { codes, statuses } = await review({
    steps: { build: { run: "false" } },
    test: { run: "true", needs: ["build"] },
  });
  expect([codes, statuses.tests]).toEqual([["base_broken"], "skipped"]);
});

test("when skips a step that no changed path concerns, unless another needs it", async () => {
  const steps = { slow: { run: "false", when: ["src"] }, build: { run: "true", when: ["src"] } };
  expect(await review({ steps, test: { run: "true", needs: ["build"] } })).toMatchObject({
    codes: [],
    statuses: { slow: "skipped", build: "pass" },
  });
  expect((await review({ steps }, { "src/a": null })).statuses.slow).toBe("error");
});

test("env reaches every command as text, and a step's own outranks the policy's", async () => {
  const env = { A: "it's $(x)", B: 1 };
  const bootstrap = { run: 'test "$B" = 1' };
  expect(await review({ env, bootstrap, test: { run: 'echo "$A $B"', env: { B: true } } })).toMatchObject({
    codes: [],
    attached: { test_log: "it's $(x) true\n" },
  });
});

test("a step with a report is judged test by test", async () => {
  const steps = { e2e: { run: "cat out", report: { format: "tap" } } };
  expect(await review({ steps }, { out: tap("a !b") }, { out: tap("a b") })).toMatchObject({
    reasons: [{ code: "tests_failed", step: "e2e" }],
    step_tests: { e2e: { newly_failing: { first: [{ name: "b" }] } } },
  });
});

test.each([
  [{ steps: { a: { run: "true", needs: ["b"] } } }, "needs b, and there is no such step"],
  [
    { steps: { a: { run: "true", needs: ["test"] } }, test: { run: "true", needs: ["a"] } },
    "need each other: a, test, a",
  ],
  [{ steps: { paths: { run: "true" } } }, "one of Veto's checks has that name"],
  [{ steps: { test: { run: "true" } } }, "is the section test:"],
  [{ test: { run: "true", pin: true, files: ["tests/**"] } }, "matches no file"],
  [{ test: { run: "true", prove: true } }, "matches no file"],
])("%j is invalid", async (policy, message) => {
  expect(await review(policy)).toMatchObject({ codes: ["policy_invalid"], message: expect.stringContaining(message) });
});
