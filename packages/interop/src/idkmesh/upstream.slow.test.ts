import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { describe, expect, test } from "vitest";
import { judgeBundle, packBundle } from "../bundle.ts";
import { hasShared, SHARED } from "../testing/shared.ts";
import { planSchema } from "./plan.ts";
import { resultManifestSchema } from "./result-manifest.ts";
import { BY_VERSION, memoryBlobs, patchOf, writeBundle } from "./testing/bundle.ts";
import { workUnitSchema } from "./work-unit.ts";

const UPSTREAM = join(SHARED, "upstream/idkmesh");
const RUN = "results/verification/node-e2e-replay-2026-08-30";
const load = (path) => JSON.parse(readFileSync(join(UPSTREAM, path), "utf8"));
const validatorOf = (name) => addFormats(new Ajv({ strict: false })).compile(load(`schemas/${name}.schema.json`));

async function resultOf(paths) {
  const blobs = memoryBlobs();
  return JSON.parse((await judgeBundle(await packBundle(paths, blobs), blobs)).result);
}

/** Every document that differs from `value` in one place. */
function* neighboursOf(value) {
  yield* [null, "", "Other", 0, -1, 1.5, 2, true, false, [], {}];
  if (Array.isArray(value)) yield [...value, ...value];
  else if (value !== null && typeof value === "object") yield { ...value, surplus: 1 };
  else return;
  for (const [key, member] of Object.entries(value)) {
    if (!Array.isArray(value)) yield { ...value, [key]: undefined };
    for (const other of neighboursOf(member))
      yield Array.isArray(value) ? value.with(Number(key), other) : { ...value, [key]: other };
  }
}

describe.runIf(hasShared)("against IDKMesh's own files", () => {
  test.each(Object.keys(BY_VERSION))("results under plan %s are valid, whether they pass or fail", async (version) => {
    const isValid = validatorOf("verification-result-v0.1");
    const edit = ({ manifest }) =>
      Object.assign(manifest, { status: "failed", logs: [{ type: "other", locator: "x" }] });
    for (const options of [{}, { patch: "", edit }, { patch: patchOf("elsewhere") }]) {
      isValid(await resultOf(writeBundle({ version, ...options }).paths));
      expect(isValid.errors).toBeNull();
    }
  });

  test("the recorded run has the same digests as a bundle", async () => {
    const at = (path) => join(UPSTREAM, RUN, path);
    const result = await resultOf({
      work_unit: at("work-unit.json"),
      result_manifest: at("candidate-bundle/result-manifest.json"),
      evaluator_plan: at("evaluator-plan.json"),
      candidate_root: at("candidate-bundle"),
    });
    const digests = ({ evidence, checks }) => [checks[1].diagnostics, ...evidence.map(({ digest }) => digest)];
    expect(digests(result)).toEqual(digests(load(`${RUN}/verification-result.json`)));
  });

  test.each([
    ["work-unit-v0.2", workUnitSchema, `${RUN}/work-unit.json`],
    ["result-manifest-v0.1", resultManifestSchema, `${RUN}/candidate-bundle/result-manifest.json`],
    ["evaluator-plan-v0.2", planSchema, `${RUN}/evaluator-plan.json`],
    ["evaluator-plan-v0.3", planSchema, "verification/fixtures/patch-fragment-substring-evaluator-plan-v0.3.json"],
    ["evaluator-plan-v0.4", planSchema, "verification/fixtures/patch-transition-evaluator-plan-v0.4.json"],
  ])("Veto accepts what %s accepts, with any one field changed", (name, schema, sample) => {
    const isValid = validatorOf(name);
    const documents = [load(sample), ...neighboursOf(load(sample))].map((value) => JSON.parse(JSON.stringify(value)));
    expect(documents.filter((value) => schema.safeParse(value).success !== isValid(value))).toEqual([]);
  });
});
