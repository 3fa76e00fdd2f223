import { expect, test } from "vitest";
import { createChange, createFixture, PLAIN, verdictOf } from "../testing/fixture.ts";

/** The test is that the file which `name` names exists. */
const POLICY = JSON.stringify({ ...PLAIN, test: { run: 'test -e "$(cat name)"' } });
const FILES = { ".veto.yml": POLICY, name: "a", a: "", b: "b" };

function queued(edits, ...ahead) {
  const { repo, task } = createChange(edits, FILES);
  const after = ahead.map((edit, at) => repo.branch(`ahead-${at}`, edit));
  return { repo, task: { ...task, base: "main", merge: true, after } };
}
const warningsOf = ({ warnings }) => warnings.map(({ code }) => code);

test("the change is judged on top of the commits ahead, with the tree that landing them in order gives", async () => {
  const { repo, task } = queued({ name: "c" }, { c: "c" }, { d: "d" });
  const manifest = await createFixture().review(task);
  for (const branch of ["ahead-0", "ahead-1", "change"]) repo.git("merge", "--no-ff", "--no-edit", branch);
  const tree = repo.git("rev-parse", "HEAD^{tree}").trim();
  expect([manifest.outcome, warningsOf(manifest)]).toEqual(["passed", []]);
  expect(manifest.subject).toMatchObject({ base: repo.base, after: task.after, head: task.head, merged: true, tree });
});

test.for([
  ["fails only with one ahead", [{ b: null }], ["rejected", "tests_failed"]],
  ["conflicts with one ahead", [{ name: "./a" }], ["rejected", "merge_conflict"]],
  ["stands behind two that conflict", [{ c: "1" }, { c: "2" }], ["inconclusive", "base_broken"]],
])("a change that %s", async ([, ahead, verdict]) => {
  expect(verdictOf(await createFixture().review(queued({ name: "b" }, ...ahead).task))).toEqual(verdict);
});

test("the commits ahead do not give the policy, and a warning says when they edit it or share history", async () => {
  const { review } = createFixture();
  const lax = await review(queued({ name: "gone" }, { ".veto.yml": "test: { run: 'true' }\n" }).task);
  expect([lax.outcome, warningsOf(lax)]).toEqual(["rejected", ["after_changes_policy"]]);
  const { repo, task } = queued({ c: "c" });
  repo.git("checkout", "-q", "change");
  const stacked = await review({ ...task, after: [task.head], head: repo.commit({ d: "d" }) });
  expect([stacked.outcome, warningsOf(stacked)]).toEqual(["passed", ["after_shares_history"]]);
});

test("policy_from gives the policy in place of the base", async () => {
  const { repo, task } = createChange({ name: "gone" }, { ...FILES, ".veto.yml": "test: { run: 'true' }\n" });
  const policy_from = repo.branch("trusted", { ".veto.yml": POLICY });
  const manifest = await createFixture().review({ ...task, policy_from });
  expect([manifest.outcome, manifest.subject.policy_from]).toEqual(["rejected", policy_from]);
});
