import { sha256 } from "@veto/core";
import { packBundle } from "@veto/interop/bundle";
import { patchOf, writeBundle } from "@veto/interop/idkmesh/testing/bundle";
import { expect, test } from "vitest";
import { createDesk, statusesOf, verdictOf } from "../testing/desk.ts";

async function reviewBundle(contents, policy = undefined) {
  const desk = createDesk();
  const bundle = await packBundle(writeBundle(contents).paths, desk.blobs);
  const manifest = await desk.review({ kind: "bundle", bundle, policy });
  return { manifest, result: desk.log(manifest, "verification_result") };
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
