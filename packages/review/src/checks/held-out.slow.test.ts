import { expect, test } from "vitest";
import { createChange, createFixture, HARMLESS, PROJECT, verdictOf } from "../testing/fixture.ts";

test("held-out tests that the author can read are refused", async () => {
  const { review } = createFixture();
  const { repo, task } = createChange(HARMLESS, { ...PROJECT, "hidden/a": "true\n" });
  repo.git("update-ref", "refs/hidden/tests", repo.branch("scratch", { "hidden/a": "grep -q 42 answer\n" }));
  const under = (place) => {
    const held_out = { files: ["hidden/**"], ...place };
    return review({ ...task, policy: { test: { run: "sh hidden/a", held_out } } });
  };
  for (const place of [{}, { repo: repo.path }, { ref: "main" }]) {
    const { reasons } = await under(place);
    expect(reasons).toMatchObject([
      { code: "policy_invalid", message: expect.stringContaining("the author can read") },
    ]);
  }
  expect(verdictOf(await under({ ref: "refs/hidden/tests" }))).toEqual(["passed"]);
});
