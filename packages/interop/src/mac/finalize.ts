import { join } from "node:path";
import { dumps } from "../python/json.ts";
import { readAssignment } from "./assignment.ts";
import { EVIDENCE_FILE, takeDraft } from "./draft.ts";
import { toEvidence } from "./evidence.ts";
import { readExecutorClaim } from "./executor.ts";
import { readBytes, replaceFile } from "./files.ts";
import type { Host } from "./host.ts";
import { checkIndependently } from "./independent.ts";
import { signatureOf } from "./signature.ts";

/** Replaces the workspace's draft with signed evidence. If it throws, no verdict was reached. */
export async function finalizeReview(host: Host): Promise<void> {
  const assignment = await readAssignment(host.env, host.cwd);
  const claim = await readExecutorClaim(assignment.workspace);
  if (claim.fault) host.note(claim.fault);
  const check = await checkIndependently(assignment, claim, host);
  // Read last, so that a rejection which arrives while the tests run is not overwritten.
  const draft = await takeDraft(assignment);
  if (draft.fault) host.note(`the draft is invalid: ${draft.fault}`);
  const evidence = toEvidence(assignment, claim, draft, check);
  const signed = { ...evidence, signature: signatureOf(evidence, assignment.key) };
  await publish(join(assignment.workspace, EVIDENCE_FILE), `${dumps(signed, { ascii: true, indented: true })}\n`);
}

/** mac's host acts on the file, so success is what the file holds and not what was meant for it. */
async function publish(path: string, text: string): Promise<void> {
  await replaceFile(path, text);
  if ((await readBytes(path))?.toString() !== text) throw new Error(`${path} does not read back as it was written`);
}
