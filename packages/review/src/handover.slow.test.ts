import { expect, test } from "vitest";
import { commandsOf, createChange, createFixture, PLAIN, signedOff, verdictOf } from "./testing/fixture.ts";
import { tap } from "./testing/judged.ts";

/** A stand-in for a runner of that name, whose one test is that `answer` says 42. */
const runner = (name) => ({
  [`tools/${name}`]: `if grep -qx 42 answer; then printf '${tap("a")}'; else printf '${tap("!a")}'; fi\n`,
});
const policyFor = (run) => ({ ".veto.yml": JSON.stringify({ ...PLAIN, test: { run, report: { format: "tap" } } }) });
const BASE = { answer: "42\n", ...runner("jest"), ...policyFor("sh tools/jest") };
const MOVE = { "tools/jest": null, ...runner("vitest"), ...policyFor("sh tools/vitest") };

test("a move to another runner is asked about, and after the sign-off its own command runs", async () => {
  const { review } = createFixture();
  const { repo, task } = createChange(MOVE, BASE);
  const asked = await review(task);
  expect(new Set(verdictOf(asked))).toEqual(new Set(["inconclusive", "signoff_required"]));
  expect(commandsOf(asked)).toEqual(["tests head"]);
  expect(await review(task, signedOff(asked))).toMatchObject({ outcome: "passed", tests: { passed: 1 } });

  const broken = await review({ ...task, head: repo.branch("broken", { ...MOVE, answer: "41\n" }) }, signedOff(asked));
  expect(verdictOf(broken)).toEqual(["rejected", "tests_failed"]);
});

test("a move that leaves the policy's command behind is not blamed, and cannot pass", async () => {
  const { review } = createFixture();
  const base = { ...BASE, "test.sh": "sh tools/jest\n", ...policyFor("sh test.sh") };
  const { task } = createChange({ "test.sh": "echo vitest knows no such flag; exit 1\n" }, base);
  const asked = await review(task);
  expect(verdictOf(asked)).toEqual(["inconclusive", "signoff_required"]);
  expect((await review(task, signedOff(asked))).reasons).toMatchObject([
    { code: "policy_invalid", message: expect.stringContaining("Edit the command in .veto.yml") },
  ]);
});

test("an edit of the policy's command does not turn a failing test into a question", async () => {
  const { task } = createChange({ answer: "41\n", ...policyFor("true") }, BASE);
  expect(verdictOf(await createFixture().review(task))).toEqual(["rejected", "tests_failed"]);
});
