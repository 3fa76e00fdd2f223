import { Fault, messageOf, type ReasonCode, sha256, validate } from "@veto/core";
import type { z } from "zod";
import { dumps, readObject } from "../python/json.ts";
import { PLAN_AT_FAULT, WORKER_AT_FAULT } from "./hard-error.ts";
import { type Plan, planSchema } from "./plan.ts";
import { type ResultManifest, resultManifestSchema } from "./result-manifest.ts";
import { type WorkUnit, workUnitSchema } from "./work-unit.ts";

/** As bytes, because a round trip through JavaScript's numbers would change their digests. */
export interface RawDocuments {
  work_unit: Buffer;
  result_manifest: Buffer;
  evaluator_plan: Buffer;
}

type Digested<Document> = Document & { digest: string };

export interface Documents {
  unit: Digested<WorkUnit>;
  plan: Digested<Plan>;
  manifest: Digested<ResultManifest>;
}

export function canonicalDigest(value: unknown): string {
  return sha256(dumps(value, { ascii: false }));
}

/** The verifier's own documents come first, so that their faults are never charged to the worker. */
export function parseDocuments(raw: RawDocuments): Documents {
  return {
    unit: parseDocument(raw.work_unit, workUnitSchema, "the work unit", PLAN_AT_FAULT),
    plan: parseDocument(raw.evaluator_plan, planSchema, "the evaluator plan", PLAN_AT_FAULT),
    manifest: parseDocument(raw.result_manifest, resultManifestSchema, "the result manifest", WORKER_AT_FAULT),
  };
}

function parseDocument<Document>(
  bytes: Buffer,
  schema: z.ZodType<Document>,
  what: string,
  code: ReasonCode,
): Digested<Document> {
  try {
    const canonical = dumps(readObject(bytes, what), { ascii: false });
    return { ...validate(schema, JSON.parse(canonical), what), digest: sha256(canonical) };
  } catch (error) {
    throw new Fault(code, messageOf(error), { cause: error });
  }
}
