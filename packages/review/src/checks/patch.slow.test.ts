import { existsSync } from "node:fs";
import { sha256 } from "@veto/core";
import { expect, test } from "vitest";
import { createFixture, statusesOf, verdictOf } from "../testing/fixture.ts";

const edit = (path) => `--- a/${path}\n+++ b/${path}\n@@ -1,2 +1,2 @@\n context\n-old\n+new\n`;
const moved = (how) => `diff --git a/keys/a b/src/a\nsimilarity index 100%\n${how} from keys/a\n${how} to src/a\n`;

test("a diff alone is judged with no disk, git or sandbox", async () => {
  const fixture = createFixture({ env: { PATH: "" } });
  const patch = edit("a.js");
  const manifest = await fixture.review({
    kind: "patch",
    patch,
    review: { pass: true },
    policy: { test: { run: "false" } },
  });
  expect(manifest).toMatchObject({
    outcome: "approved",
    subject: { patch_digest: sha256(patch) },
    run: { sandbox: "unused" },
  });
  expect(statusesOf(manifest)).toMatchObject({ patch: "pass", paths: "pass", tests: "skipped" });
  expect(existsSync(fixture.cacheFolder)).toBe(false);
});

test.each([
  ["text is added and removed", edit("a"), { patch: { must_add: ["ne"], must_remove: ["old"] } }, ["passed"]],
  ["text is only context", edit("a"), { patch: { must_add: ["context"] } }, ["rejected", "patch_expectation_unmet"]],
  [
    "text is added, not removed",
    edit("a"),
    { patch: { must_remove: ["new"] } },
    ["rejected", "patch_expectation_unmet"],
  ],
  ["a path is not allowed", edit("a"), { paths: { allow: ["src/**"] } }, ["rejected", "path_forbidden"]],
  ["a file is renamed away", moved("rename"), { paths: { forbid: ["keys/**"] } }, ["rejected", "path_forbidden"]],
  ["a file is only copied", moved("copy"), { paths: { forbid: ["keys/**"] } }, ["passed"]],
  [
    "git would strip a folder",
    edit("keys/a").replace(/ [ab]\//g, " x/"),
    { paths: { forbid: ["keys/**"] } },
    ["rejected", "path_forbidden"],
  ],
  ["it is empty", "", {}, ["rejected", "patch_empty"]],
  ["it is malformed", `${edit("a")}+more\n`, {}, ["rejected", "patch_malformed"]],
  [
    "the policy cannot be enforced",
    edit("a"),
    { test: { run: "x", must_pass: ["a"] } },
    ["inconclusive", "policy_invalid"],
  ],
])("a diff where %s", async (_, patch, policy, verdict) => {
  expect(verdictOf(await createFixture().review({ kind: "patch", patch, policy }))).toEqual(verdict);
});

test("a patch travels as a blob, and one that the store lacks is not the change's fault", async () => {
  const fixture = createFixture();
  const blob = await fixture.blobs.put(Buffer.from(edit("a")));
  const task = { kind: "patch", patch: { blob } };
  expect(await fixture.review(task)).toMatchObject({ outcome: "passed", subject: { patch_digest: blob } });
  fixture.stored.clear();
  expect(verdictOf(await fixture.review(task))).toEqual(["inconclusive", "internal_error"]);
});
