import { join } from "node:path";
import { dumps } from "../python/json.ts";
import { EVIDENCE_FILE, takeDraft } from "./draft.ts";
import { toEvidence } from "./evidence.ts";
import { readExecutorClaim } from "./executor.ts";
import { readBytes, replaceFile } from "./files.ts";
import type { Host } from "./host.ts";
import { checkIndependently } from "./independent.ts";
import { signatureOf } from "./signature.ts";
import { readMacTask } from "./task.ts";

/** Replaces the workspace's draft with signed evidence. If it throws, no verdict was reached. */
export async function finalizeReview(host: Host): Promise<void> {
  const task = await readMacTask(host.env, host.cwd);
  const claim = await readExecutorClaim(task.workspace);
  if (claim.error) host.note(claim.error);
  const check = await checkIndependently(task, claim, host);
  // Read last, so that a rejection which arrives while the tests run is not overwritten.
  const draft = await takeDraft(task);
  if (draft.error) host.note(`the draft is invalid: ${draft.error}`);
  const evidence = toEvidence(task, claim, draft, check);
  const signed = { ...evidence, signature: signatureOf(evidence, task.key) };
  await publish(join(task.workspace, EVIDENCE_FILE), `${dumps(signed, { ascii: true, indented: true })}\n`);
}

/** mac's host acts on the file, so success is what the file holds and not what was meant for it. */
async function publish(path: string, text: string): Promise<void> {
  await replaceFile(path, text);
  if ((await readBytes(path))?.toString() !== text) throw new Error(`${path} does not read back as it was written`);
}
