import { expect, test } from "vitest";
import { createChange, createFixture, PLAIN, statusesOf, verdictOf } from "../testing/fixture.ts";

/** The test is that the file which `name` names exists. */
const POLICY = JSON.stringify({ ...PLAIN, test: { run: 'test -e "$(cat name)"' } });
const FILES = { ".veto.yml": POLICY, name: "a", a: "", b: "b" };

function movedOn(edits, onMain) {
  const { repo, task } = createChange(edits, FILES);
  const tip = repo.commit(onMain);
  return { repo, tip, task: { ...task, base: "main" } };
}

test("a change that is green alone and red once merged is rejected, unless the task turns the merge off", async () => {
  const { task } = movedOn({ name: "b" }, { b: null });
  const { review } = createFixture();
  expect(verdictOf(await review(task))).toEqual(["rejected", "tests_failed"]);
  const unmerged = await review({ ...task, merge: false });
  expect([unmerged.outcome, unmerged.subject.merged]).toEqual(["passed", undefined]);
});

test("the subject names the tree that git's own merge gives, on every worker", async () => {
  const { repo, tip, task } = movedOn({ name: "b" }, { c: "c" });
  const [first, second] = [await createFixture().review(task), await createFixture().review(task)];
  repo.git("merge", "--no-edit", "change");
  const tree = repo.git("rev-parse", "HEAD^{tree}").trim();
  expect(first.subject).toMatchObject({ merged: true, base: tip, merge_base: repo.base, head: task.head, tree });
  expect([first.outcome, first.verdict_digest]).toEqual(["passed", second.verdict_digest]);
});

test("a branch from a red commit is not blamed once main is fixed", async () => {
  const { repo, task } = createChange({ c: "c" }, { ...FILES, name: "gone" });
  repo.commit({ name: "a" });
  expect(verdictOf(await createFixture().review({ ...task, base: "main" }))).toEqual(["passed"]);
});

test("a conflict names its files", async () => {
  const { task } = movedOn({ name: "b", b: "mine", c: "c" }, { name: "c", b: null, c: "c" });
  const manifest = await createFixture().review(task);
  expect(verdictOf(manifest)).toEqual(["rejected", "merge_conflict"]);
  expect(manifest.reasons[0].message).toBe("the change conflicts with its base in b, name");
  expect(statusesOf(manifest)).toMatchObject({ merge: "fail", tests: "skipped" });
});
