import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { APPROVAL, calcRepository, documentsOf, fixture, PATCH } from "@veto/cli/testing";
import { parseTask } from "@veto/core";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "..");

/** Gives the errors in a value, or null. */
function validatorOf(name) {
  const schema = JSON.parse(readFileSync(join(ROOT, `schemas/${name}.schema.json`), "utf8"));
  const validate = addFormats(new Ajv({ allowUnionTypes: true })).compile(schema);
  return (value) => (validate(value) ? null : validate.errors);
}

test("the schemas and the page of reasons are those that the code makes", () => {
  expect(() => execFileSync(process.execPath, [join(ROOT, "scripts/schemas.mjs"), "--check"])).not.toThrow();
});

test("tasks of every kind validate, and so do their policies and manifests", async () => {
  const { cwd, run } = fixture({ "fix.patch": PATCH, "w.json": "{}", "root/log.txt": "" });
  calcRepository(join(cwd, "calc"));
  const policy = {
    test: { run: "echo 1..1; grep -q 5 sum && echo ok 1 sum || echo not ok 1 sum", report: { format: "tap" } },
  };
  const tasks = [
    { kind: "commit", repo: "calc", head: "bad", policy, review: APPROVAL, series: "s", labels: { pr: 7 } },
    { kind: "patch", patch_file: "fix.patch", review: { pass: true }, priority: "low" },
    { kind: "patch", patch: PATCH },
    {
      kind: "bundle",
      bundle: { work_unit: "w.json", result_manifest: "w.json", evaluator_plan: "w.json", candidate_root: "root" },
    },
    { kind: "finding", repo: "calc", head: "bad", finding: { title: "The sum is wrong", confidence: "high" } },
  ];
  const [asTask, asPolicy, asManifest] = ["task", "policy", "manifest"].map(validatorOf);
  const manifests = documentsOf(await run(["review", "-", "--json"], { stdin: JSON.stringify(tasks) }));
  expect(manifests).toHaveLength(tasks.length);
  expect([asTask(tasks), asPolicy(policy), asPolicy(manifests[0].policy)]).toEqual([null, null, null]);
  for (const manifest of manifests) expect([asManifest(manifest), asTask(manifest.task)]).toEqual([null, null]);
  expect(asManifest({ ...manifests[0], from_a_later_release: true })).toBeNull();
  expect(asManifest({ ...manifests[0], outcome: "fine" })).not.toBeNull();
});

test.for([
  { kind: "commit", repo: "r" },
  { kind: "commit", repo: "r", head: "-x" },
  { kind: "commit", repo: "r", head: "a", id: "a\nb" },
  { kind: "commit", repo: "r", head: "a", policy: { test: { run: "x", retry: 1 } } },
  { kind: "patch", patch: "x", patch_file: "x" },
])("the schema refuses %j, as Veto does", (task) => {
  expect(() => parseTask(task)).toThrow();
  expect(validatorOf("task")(task)).not.toBeNull();
});
