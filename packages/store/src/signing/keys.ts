import { createHash, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { InputError } from "@veto/core/errors";

export interface VerifyingKey {
  keyid: string;
  key: KeyObject;
}

/** What comes before the 32 bytes of an Ed25519 key in SSH's wire format. */
const SSH_PREFIX = Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20", "latin1");

/** A new private key, as PKCS #8. */
export function generateKeyPem(): string {
  return generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

/** The id is the key's SSH fingerprint, which is what DSSE's Go library assumes of a key that comes without one. */
export function toVerifyingKey(key: KeyObject): VerifyingKey {
  const raw = Buffer.from(key.export({ format: "jwk" }).x ?? "", "base64url");
  const fingerprint = createHash("sha256").update(SSH_PREFIX).update(raw).digest("base64");
  return { keyid: `SHA256:${fingerprint.replace(/=+$/, "")}`, key };
}

/** Reads an Ed25519 key from PEM, however an editor or a YAML file has indented it. Throws InputError. */
export function readKey(pem: string, what: string, create: (pem: string) => KeyObject): KeyObject {
  let key: KeyObject;
  try {
    key = create(pem.trim().replace(/\s*\n\s*/g, "\n"));
  } catch (cause) {
    throw new InputError(`${what} is not an unencrypted key of that kind in PEM form`, { cause });
  }
  if (key.asymmetricKeyType !== "ed25519") throw new InputError(`${what} is ${key.asymmetricKeyType}, not Ed25519`);
  return key;
}

/** Every key in the texts; one text may hold several. */
export function readPublicKeys(pems: readonly string[]): VerifyingKey[] {
  return pems
    .flatMap((text) => text.match(/-----BEGIN [^-]+-----[^-]+-----END [^-]+-----/g) ?? [text])
    .map((pem) => toVerifyingKey(readKey(pem, "the public key", createPublicKey)));
}
