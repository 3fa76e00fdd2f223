import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { scratchFolder } from "../../../../test/support/scratch.ts";
import { BREAKING, commandsOf, createChange, createFixture, HARMLESS, PROJECT, verdictOf } from "../testing/fixture.ts";

const commitOf = (repo, head, more = {}) => ({ kind: "commit", repo: repo.path, head, ...more });

describe("the default base", () => {
  test("is the default branch, never what is checked out, and changes count from the merge base", async () => {
    const { repo, head } = createChange();
    const tip = repo.commit({ later: "\n" });
    repo.git("checkout", "-q", "change");
    const manifest = await createFixture().review(
      commitOf(repo, "HEAD", { policy: { paths: { allow: ["README.md"] } } }),
    );
    expect(manifest).toMatchObject({ outcome: "passed", subject: { base: tip, merge_base: repo.base, head } });
  });

  test("is origin's in a clone, and HEAD in a bare repository", async () => {
    const { repo, head } = createChange();
    repo.git("branch", "-m", "main", "trunk");
    const fixture = createFixture();
    expect(verdictOf(await fixture.review(commitOf(repo, head)))).toEqual(["inconclusive", "no_merge_base"]);
    for (const options of [[], ["--bare"]]) {
      const path = join(scratchFolder(), "copy");
      repo.git("clone", "-q", ...options, ".", path);
      expect((await fixture.review(commitOf({ path }, head))).subject.base).toBe(repo.base);
    }
  });

  test("is the first parent of a commit that is on the branch already", async () => {
    const repo = createRepository(PROJECT);
    const head = repo.commit(BREAKING);
    repo.commit(HARMLESS);
    expect(await createFixture().review(commitOf(repo, head))).toMatchObject({
      outcome: "rejected",
      subject: { base: repo.base },
    });
  });

  test("is nothing for a root commit, which gives no policy and owns its failures", async () => {
    const fixture = createFixture();
    const task = commitOf(createRepository(PROJECT), "main");
    expect(verdictOf(await fixture.review(task))).toEqual(["inconclusive", "policy_invalid"]);
    const failing = await fixture.review({ ...task, commands: { test: "false" } });
    expect([verdictOf(failing), commandsOf(failing)]).toEqual([["rejected", "tests_failed"], ["tests head"]]);
    expect(verdictOf(await fixture.review({ ...task, commands: { bootstrap: "false", test: "true" } }))).toEqual([
      "rejected",
      "bootstrap_failed",
    ]);
  });
});

test("a change with no history in common has no merge base", async () => {
  const repo = createRepository(PROJECT);
  repo.git("checkout", "-q", "--orphan", "island");
  const head = repo.commit(HARMLESS);
  expect(verdictOf(await createFixture().review(commitOf(repo, head)))).toEqual(["inconclusive", "no_merge_base"]);
});

test("a ref is read afresh for each review, but a later attempt keeps the first one's commits", async () => {
  const { repo, head } = createChange();
  const fixture = createFixture();
  const pinned = [];
  const task = commitOf(repo, "change");
  await fixture.review(task, { onResolved: async (pins) => void pinned.push(pins) });
  expect(pinned).toEqual([{ base: repo.base, head }]);
  repo.git("checkout", "-q", "change");
  const moved = repo.commit(BREAKING);
  expect(await fixture.review(task, { resolved: pinned[0] })).toMatchObject({ outcome: "passed", subject: { head } });
  expect(await fixture.review(task)).toMatchObject({ outcome: "rejected", subject: { head: moved } });
});

test("commits in the mirror need no repository, but a name does, and so does another tenant", async () => {
  const { repo, task } = createChange();
  const fixture = createFixture();
  await fixture.review(task);
  renameSync(repo.path, `${repo.path}-gone`);
  expect(verdictOf(await fixture.review(task))).toEqual(["passed"]);
  expect(fixture.lookups.filter((lookup) => lookup.startsWith("mirror"))).toEqual(["mirror miss", "mirror hit"]);
  expect(verdictOf(await fixture.review({ ...task, head: "change" }))).toEqual(["inconclusive", "repo_unreachable"]);
  expect(verdictOf(await fixture.review(task, { tenant: "other" }))).toEqual(["inconclusive", "repo_unreachable"]);
});

test("a shallow clone is reviewed as far as it goes, and its edge is not taken for a root", async () => {
  const repo = createRepository(PROJECT);
  const older = repo.commit({ older: "\n" });
  repo.commit(HARMLESS);
  const path = join(scratchFolder(), "shallow");
  repo.git("clone", "-q", "--depth=1", `file://${repo.path}`, path);
  const fixture = createFixture();
  const task = commitOf({ path }, "main", { commands: { test: "git log --oneline" } });
  expect((await fixture.review(task)).reasons).toMatchObject([
    { code: "commit_missing", message: expect.stringContaining("shallow clone") },
  ]);
  repo.git("-C", path, "fetch", "-q", "--deepen=1");
  expect(await fixture.review(task)).toMatchObject({ outcome: "passed", subject: { base: older } });
  repo.git("-C", path, "fetch", "-q", "--unshallow");
  expect(verdictOf(await fixture.review({ ...task, integrates: [repo.base] }))).toEqual(["passed"]);
});
