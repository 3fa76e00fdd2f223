import { describe, expect, test } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { BREAKING, createChange, createFixture, HARMLESS, PLAIN, PROJECT, verdictOf } from "../testing/fixture.ts";

const LAX = { ".veto.yml": JSON.stringify({ ...PLAIN, test: { run: "true", harness: [] } }) };

test("the change's own policy is not read", async () => {
  const { task } = createChange({ ...BREAKING, ...LAX });
  const manifest = await createFixture().review({ ...task, policy: { warn: ["harness_changed"] } });
  expect(verdictOf(manifest)).toEqual(["rejected", "tests_failed"]);
  expect(manifest.policy_source).toBe("both");
});

test.each([{ warn: ["harness_changed"] }, { test: { run: "true", harness: [] } }])(
  "under %j an edit of the policy is still a question",
  async (policy) => {
    const { signoff } = await createFixture().review({ ...createChange(LAX).task, policy });
    expect(signoff.needed).toMatchObject([{ kind: "policy_changed" }]);
  },
);

test.each([
  ["is absent", { ".veto.yml": null }, "needs test.run"],
  ["has an unknown field", { ".veto.yml": "test: { run: x, tiemout_s: 3 }\n" }, "test.tiemout_s"],
  ["is a link", { ".veto.yml": { link: "/etc/passwd" } }, "plain file"],
  ["is huge", { ".veto.yml": "#".repeat(300_000) }, "larger than 128 KB"],
  ["is misnamed", { ".veto.yml": null, ".veto.yaml": PROJECT[".veto.yml"] }, "rename it"],
])("a policy that %s is the repository's fault", async (_, files, message) => {
  const { reasons } = await createFixture().review(createChange(HARMLESS, { ...PROJECT, ...files }).task);
  expect(reasons).toMatchObject([{ code: "policy_invalid", message: expect.stringContaining(message) }]);
});

test("the operator's caps lower limits and timeouts, and never raise them", async () => {
  const fixture = createFixture({ caps: { memory_mb: 512, disk_mb: 100_000, timeout_s: 60 } });
  const { policy } = await fixture.review({
    ...createChange().task,
    policy: { bootstrap: { run: "true", timeout_s: 30 } },
  });
  expect(policy).toMatchObject({
    limits: { memory_mb: 512, disk_mb: 8192 },
    test: { timeout_s: 60 },
    bootstrap: { timeout_s: 30 },
  });
});

test("a worker that refuses the network says why", async () => {
  const fixture = createFixture({ networkRefusal: "Redis has no password" });
  const { reasons } = await fixture.review({
    ...createChange().task,
    policy: { bootstrap: { run: "true", network: true } },
  });
  expect(reasons).toMatchObject([
    { code: "policy_invalid", message: expect.stringContaining("Redis has no password") },
  ]);
});

describe("a submitter who may not choose the policy", () => {
  const submit = async (repo, task, trusted_branches = ["HEAD"]) =>
    verdictOf(await createFixture().review({ kind: "commit", repo: repo.path, ...task }, { trusted_branches }));
  const REFUSED = ["inconclusive", "policy_invalid"];

  test("may name a base that the branch has moved on from", async () => {
    const { repo, task } = createChange();
    repo.commit({ later: "\n" });
    expect(await submit(repo, task)).toEqual(["passed"]);
    expect(await submit(repo, { head: "change" }, ["main"])).toEqual(["passed"]);
  });

  test("cannot bring a base of their own, even under a trusted name as a tag", async () => {
    const { repo } = createChange(LAX);
    repo.git("checkout", "-q", "change");
    const task = { base: "change~1", head: repo.commit(BREAKING) };
    repo.git("tag", "release/1", "change");
    expect(await submit(repo, task, ["HEAD", "release/*"])).toEqual(REFUSED);
    repo.git("branch", "release/2", "change");
    expect(await submit(repo, task, ["HEAD", "release/*"])).toEqual(["passed"]);
  });

  test("cannot reach back to rules that the branch has since replaced", async () => {
    const repo = createRepository({ ...PROJECT, ...LAX });
    const merged = repo.commit(BREAKING);
    const head = repo.branch("change", HARMLESS);
    repo.commit({ ".veto.yml": PROJECT[".veto.yml"] });
    expect(await submit(repo, { base: merged, head })).toEqual(REFUSED);
    expect(await submit(repo, { head: merged })).toEqual(REFUSED);
    expect(await submit(repo, { head: repo.base })).toEqual(REFUSED);
    expect(await submit(repo, { kind: "finding", head: merged, finding: { title: "Old", confidence: "low" } })).toEqual(
      REFUSED,
    );
  });

  test("cannot hide a revert behind an old base", async () => {
    const repo = createRepository({ ...PROJECT, ".veto.yml": "test: { run: 'true' }\npaths: { forbid: [guard] }\n" });
    repo.commit({ guard: "\n" });
    const head = repo.branch("change", { ...HARMLESS, guard: null });
    expect(await submit(repo, { base: repo.base, head })).toEqual(REFUSED);
    expect(await submit(repo, { head })).toEqual(["rejected", "path_forbidden"]);
  });
});

test("with propose_policy, a base with no policy is judged under what init would write", async () => {
  const files = {
    "package.json": '{ "scripts": { "test": "node --test" } }',
    "a.test.js": 'require("node:test")("works", () => {});\n',
  };
  const reviewOf = (base) =>
    createFixture().review({ ...createChange({ "README.md": "Hello.\n" }, base).task, propose_policy: true });
  expect(await reviewOf(files)).toMatchObject({ outcome: "passed", tests: { passed: 1 } });
  expect((await reviewOf({ "a.txt": "" })).reasons).toMatchObject([
    { code: "policy_invalid", message: expect.stringContaining("none can be proposed") },
  ]);
});
