import { expect, test } from "vitest";
import { fixture, PATCH } from "../testing/samples.ts";

test("a reason is matched in any letter case, and a misspelled one is pointed out", async () => {
  const { run } = fixture({ "fix.patch": PATCH });
  await run(["review", "--patch", "fix.patch", "--review", "{pass: false}"]);
  const list = (reason) => run(["list", "--local", "--reason", reason]);
  expect((await list("REVIEW_REJECTED")).out).toContain("review_rejected");
  expect((await list("review-rejected")).err).toContain("not one of the known reasons");
  expect((await list("tests_failed")).err).toBe("No review matches.\n");
});
