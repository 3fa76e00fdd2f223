import { describe, expect, test } from "vitest";
import { judgedPlainly } from "../testing/judged.ts";

/** Each file under test/ is a test, and passes if it exits with 0. */
const RUNNER = `n=0; status=0
for file in test/*; do
  n=$((n + 1))
  if sh $file; then echo "ok - \${file#test/}"; else echo "not ok - \${file#test/}"; status=1; fi
done
echo 1..$n; exit $status`;
const BASE = { "run.sh": RUNNER, code: "old", "test/keeps": "grep -q old code" };

describe.each([
  ["by exit code", {}],
  ["test by test", { report: { format: "tap" } }],
])("%s", (_mode, mode) => {
  const review = (fields, head, more = {}) =>
    judgedPlainly({
      base: BASE,
      head,
      ...more,
      policy: { test: { run: "sh run.sh", ...mode, ...fields }, ...more.policy },
    });
  const WEAKENS = { code: "new", "test/keeps": "true" };
  const EXTENDS = { code: "old new", "test/new": "grep -q new code" };

  test("pin catches an emptied assertion, and lets a new test be", async () => {
    expect((await review({ pin: true }, WEAKENS)).codes).toEqual(["tests_weakened"]);
    expect((await review({ pin: true }, EXTENDS)).codes).toEqual([]);
  });

  test("pin needs no run when no test file changed", async () => {
    expect((await review({ pin: true }, { code: "old new" })).ran).not.toContain("contract:head");
  });

  test("pin asks about, and does not reject, the correction of a test that was wrong", async () => {
    const { codes } = await review(
      { pin: true },
      { "test/keeps": "true" },
      { base: { ...BASE, "test/keeps": "false" } },
    );
    expect(codes).toEqual(["signoff_required"]);
  });

  test("prove needs a test that fails on the old code", async () => {
    expect((await review({ prove: true }, EXTENDS)).codes).toEqual([]);
    expect((await review({ prove: true }, { ...EXTENDS, "test/new": "true" })).codes).toEqual(["tests_prove_nothing"]);
    expect((await review({ prove: true }, { code: "old new" })).codes).toEqual(["tests_prove_nothing"]);
  });

  test("fixing a test that the base fails is proof", async () => {
    expect((await review({ prove: true }, { code: "old" }, { base: { ...BASE, code: "bad" } })).codes).toEqual([]);
  });

  test("a hang on the old code is proof, and a base that cannot be set up is not", async () => {
    const head = { ...EXTENDS, "test/new": "grep -q new code || sleep 60" };
    expect((await review({ prove: true, timeout_s: 1 }, head)).codes).toEqual([]);
    expect((await review({ prove: true }, EXTENDS, { brokenBootstrap: true })).codes).toEqual(["base_broken"]);
  });

  test("a veto skips the later checks, and a warning does not", async () => {
    const both = { pin: true, prove: true };
    expect((await review(both, WEAKENS)).statuses.prove).toBe("skipped");
    expect((await review(both, WEAKENS, { policy: { warn: ["tests_weakened"] } })).codes).toEqual([
      "tests_prove_nothing",
    ]);
  });

  test("a root commit has nothing to pin or prove", async () => {
    const { statuses } = await review({ pin: true, prove: true }, BASE, { base: undefined });
    expect(statuses).toMatchObject({ tests: "pass", contract: "skipped", prove: "skipped" });
  });
});

test("a failure that the change leaves as it was proves nothing", async () => {
  const policy = { test: { run: "sh run.sh", report: { format: "tap" }, prove: true, tolerate_base_failures: true } };
  const { codes } = await judgedPlainly({
    base: { ...BASE, "test/red": "false" },
    head: { "test/new": "true" },
    policy,
  });
  expect(codes).toContain("tests_prove_nothing");
});
