// What can be read from envelopes and public keys without verifying anything.
import { createHash, type KeyObject } from "node:crypto";
import { type Envelope, type Manifest, manifestSchema } from "./manifest.ts";

/** What comes before the 32 bytes of an Ed25519 key in SSH's wire format. */
const SSH_PREFIX = "\0\0\0\x0bssh-ed25519\0\0\0\x20";

/** The id is the key's SSH fingerprint, which is what DSSE's Go library assumes of a key that comes without one. */
export function keyIdOf(key: KeyObject): string {
  const raw = Buffer.from(key.export({ format: "jwk" }).x ?? "", "base64url");
  return `SHA256:${createHash("sha256").update(SSH_PREFIX).update(raw).digest("base64").replace(/=+$/, "")}`;
}

/** The manifest in an envelope, whoever signed it. */
export function manifestIn({ payload }: Envelope): Manifest {
  return manifestSchema.parse(JSON.parse(Buffer.from(payload, "base64").toString()).predicate);
}
