import { join } from "node:path";
import type { JsonObject } from "../python/json.ts";
import { type Reading, readBytes, readJsonFile, replaceFile, toReading } from "./files.ts";
import { isSignedWith } from "./signature.ts";
import type { MacTask } from "./task.ts";
import { listOf, textOf, valueAt } from "./values.ts";

export const EVIDENCE_FILE = "mac-evidence.json";
export const EVIDENCE_SCHEMA = "mac.worker_evidence.v1";
const KEPT_FILE = "mac-evidence.draft.json";

/** The review agent's opinion. */
export interface Draft {
  fields: JsonObject;
  /** In lower case, or `invalid` if it gives none. */
  verdict: string;
  /** Why it is not valid, if it is not. */
  error: string | undefined;
}

/** The output is about to replace the draft, so a new draft is first copied beside it, for any later run. */
export async function takeDraft(task: MacTask): Promise<Draft> {
  const path = join(task.workspace, EVIDENCE_FILE);
  const keptPath = join(task.workspace, KEPT_FILE);
  const bytes = await readBytes(path);
  const current = toReading(bytes, path);
  if (current.object && isOwnOutput(current.object, task)) {
    const kept = toDraft(await readJsonFile(keptPath));
    if (wasMadeFrom(current.object, kept)) return kept;
  }
  await replaceFile(keptPath, bytes ?? "");
  return toDraft(current);
}

function isOwnOutput(manifest: JsonObject, { ids, key }: MacTask): boolean {
  return Object.entries(ids).every(([name, id]) => manifest[name] === id) && isSignedWith(manifest, key);
}

/** The kept file is not signed, so it counts only while it says what the signed output records of it. */
function wasMadeFrom(output: JsonObject, { verdict, error }: Draft): boolean {
  const wasValid = valueAt(listOf(output.checks)[0], "status") === "pass";
  return output.semantic_verdict === verdict && wasValid === (error === undefined);
}

function toDraft({ object: fields = {}, error }: Reading): Draft {
  const lower = (name: string): string => textOf(fields[name]).toLowerCase();
  const verdict = lower("verdict") || "invalid";
  const demands: Record<string, boolean> = {
    [`schema is not ${EVIDENCE_SCHEMA}`]: textOf(fields.schema) === EVIDENCE_SCHEMA,
    "status is not complete": lower("status") === "complete",
    "evidence_type is not review_verdict": lower("evidence_type") === "review_verdict",
    "verdict is neither approved nor rejected": verdict === "approved" || verdict === "rejected",
  };
  return { fields, verdict, error: error ?? Object.keys(demands).find((demand) => !demands[demand]) };
}
