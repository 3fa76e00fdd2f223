// A manifest as an in-toto Statement v1, and the bytes of it that DSSE signs.

import type { Manifest } from "@veto/core";
import { digestOf, sha256 } from "@veto/core";

export const PAYLOAD_TYPE = "application/vnd.in-toto+json";
export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";

interface Resource {
  name: string;
  digest: Record<string, string>;
}

export interface Statement {
  _type: string;
  subject: Resource[];
  predicateType: string;
  predicate: Manifest;
}

export function toStatement(manifest: Manifest): Statement {
  return {
    _type: STATEMENT_TYPE,
    subject: [resourceOf(manifest)],
    predicateType: manifest.kind === "finding" ? "urn:veto:finding:v1" : "urn:veto:review:v1",
    predicate: manifest,
  };
}

/** A review that ended before it had a commit or a patch speaks only of its task, and so can vouch for no code. */
function resourceOf({ task, subject }: Manifest): Resource {
  const bySha256 = (name: string, digest: string): Resource => ({
    name,
    digest: { sha256: digest.slice("sha256:".length) },
  });
  if (task.kind === "patch") {
    const { patch } = task;
    return bySha256("patch", subject.patch_digest ?? (typeof patch === "string" ? sha256(patch) : patch.blob));
  }
  if (task.kind === "bundle") {
    if (subject.patch_digest) return bySha256("patch", subject.patch_digest);
  } else if (subject.head && /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(subject.head)) {
    return { name: subject.repo ?? task.repo, digest: { gitCommit: subject.head } };
  }
  return bySha256("task", digestOf(task));
}

/** DSSE's pre-authentication encoding. */
export function signedBytes(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}
