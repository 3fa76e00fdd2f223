import { sha256 } from "@veto/core";
import { packBundle } from "@veto/interop";
import { patchOf, writeBundle } from "@veto/interop/testing";
import { expect, test } from "vitest";
import { createFixture, statusesOf, verdictOf } from "../testing/fixture.ts";

async function reviewBundle(contents, policy = undefined) {
  const fixture = createFixture();
  const bundle = await packBundle(writeBundle(contents).paths, fixture.blobs);
  const manifest = await fixture.review({ kind: "bundle", bundle, policy });
  return { manifest, result: fixture.log(manifest, "verification_result") };
}

test("a sound bundle passes, with its patch as the subject and the verifier's result as an artifact", async () => {
  const { manifest, result } = await reviewBundle();
  expect(manifest).toMatchObject({ outcome: "passed", subject: { patch_digest: sha256(patchOf()) } });
  expect(JSON.parse(result)).toMatchObject({ work_unit_id: "demo/no-eval", status: "passed" });
});

test("the policy applies to a bundle's patch too", async () => {
  const { manifest } = await reviewBundle({}, { paths: { forbid: ["src"] }, patch: { must_add: ["absent"] } });
  expect(verdictOf(manifest)).toEqual(["rejected", "patch_expectation_unmet", "path_forbidden"]);
});

test("a patch that cannot be read is objected to once", async () => {
  const { manifest } = await reviewBundle({ patch: `${patchOf()}+stray\n` });
  expect(statusesOf(manifest)).toMatchObject({ bundle: "fail", patch: "skipped", paths: "skipped" });
});
