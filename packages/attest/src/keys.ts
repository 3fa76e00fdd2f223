import { createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { InputError, keyIdOf } from "@veto/core";

export interface VerifyingKey {
  keyid: string;
  key: KeyObject;
}

/** A new private key, as PKCS #8. */
export function generateKeyPem(): string {
  return generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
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
    .map((pem) => readKey(pem, "the public key", createPublicKey))
    .map((key) => ({ keyid: keyIdOf(key), key }));
}
