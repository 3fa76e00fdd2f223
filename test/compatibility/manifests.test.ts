import { readFileSync } from "node:fs";
import { join } from "node:path";
import { digestOfPolicy, resolvePolicy } from "@veto/core";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { createRepository } from "../support/repository.ts";

const read = (path) => JSON.parse(readFileSync(join(import.meta.dirname, path), "utf8"));

// Both digests are what commit 8fec5c5 gives.
test.each([
  [{ test: { run: "npm test" } }, "sha256:9f3379a237896e3e4b31093c451ba1f4fa8d79b8ebe5105188eb871d3c2cf5c4"],
  [
    {
      bootstrap: { run: "npm ci", network: true },
      test: { run: "npm test", report: { format: "tap" }, pin: true },
      coverage: { format: "lcov", path: "lcov.info", lines: 80 },
    },
    "sha256:6f6a111b9e316d350bd4e1e3e8cbd9cbcc35bd4c18c24f3783d78e0364362b06",
  ],
])("a policy of the first release keeps its digest (%#)", (policy, digest) => {
  expect(digestOfPolicy(resolvePolicy({ policy }).policy)).toBe(digest);
});

test("reviews under such a policy fit the schema with which the first release reads a manifest", async () => {
  const isReadable = addFormats(new Ajv({ allowUnionTypes: true })).compile(read("schemas/manifest.v1.json"));
  const prints = (...points) => ({ "t.sh": `echo 1..${points.length}; printf '%s\\n' '${points.join("' '")}'` });
  const repo = createRepository(prints("ok a", "ok b"));
  const heads = [prints("ok a", "ok b", "ok c"), prints("ok a", "not ok b"), prints("ok a"), { ".veto.yml": "{}" }];
  const cluster = await clusterForTest();
  await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  const policy = { test: { run: "sh t.sh", report: { format: "tap" } } };
  const tasks = heads.map((edits, index) => ({
    kind: "commit",
    repo: repo.path,
    head: repo.branch(`b${index}`, edits),
    policy,
  }));
  const manifests = await Promise.all((await cluster.client.submit(tasks)).map(({ id }) => cluster.client.wait(id)));
  expect(manifests.map(({ reasons }) => reasons[0]?.code)).toEqual([
    undefined,
    "tests_failed",
    "tests_removed",
    "harness_changed",
  ]);
  for (const manifest of manifests) expect(isReadable(manifest) ? [] : isReadable.errors).toEqual([]);
});
