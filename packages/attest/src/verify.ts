import { type KeyObject, verify } from "node:crypto";
import { canonicalJson, type Envelope, InputError, type Manifest, manifestSchema } from "@veto/core";
import { z } from "zod";
import { readPublicKeys, type VerifyingKey } from "./keys.ts";
import { PAYLOAD_TYPE, STATEMENT_TYPE, signedBytes, toStatement } from "./statement.ts";

/** The envelope is malformed, was changed, or was signed by none of the keys. */
export class VerificationError extends InputError {
  override name = "VerificationError";
}

const exactEnvelope = z.strictObject({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: z.string(),
  signatures: z.array(z.strictObject({ keyid: z.string(), sig: z.string() })).max(16),
});

const statementSchema = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.unknown(),
  predicateType: z.string(),
  predicate: z.looseObject({}),
});

/** The manifest in an envelope that one of the keys signed. Throws VerificationError, or InputError for a bad key. */
export function verifyEnvelope(envelope: unknown, publicPems: readonly string[]): Manifest {
  const exact = parsed(exactEnvelope, envelope, "a DSSE envelope of Veto's");
  const { message, key, signature } = claimOf(exact, readPublicKeys(publicPems));
  if (!verify(null, message, key, signature))
    throw new VerificationError("the signature does not match: the envelope was changed after it was signed");
  return checkedManifest(exact);
}

function checkedManifest({ payload }: Envelope): Manifest {
  const statement = parsed(statementSchema, jsonOf(decode(payload, "payload")), "an in-toto Statement v1");
  const manifest = parsed(manifestSchema, statement.predicate, "a manifest that this release can read");
  // The task as it was signed: parsing may add a default that the signer's release did not have.
  const expected = toStatement({ ...manifest, task: statement.predicate.task as Manifest["task"] });
  if (statement.predicateType !== expected.predicateType) {
    throw new VerificationError(`the predicate's type is not ${expected.predicateType}, as its manifest demands`);
  }
  if (canonicalJson(statement.subject) !== canonicalJson(expected.subject)) {
    throw new VerificationError("the statement's subject is not the one that its manifest judges");
  }
  return manifest;
}

/** The signature does not cover the key's id, so the id counts only when it is exactly that of a given key. */
function claimOf(
  { payload, signatures }: Envelope,
  keys: readonly VerifyingKey[],
): { message: Buffer; key: KeyObject; signature: Buffer } {
  for (const { keyid, key } of keys) {
    const found = signatures.find((signature) => signature.keyid === keyid);
    if (!found) continue;
    return { message: signedBytes(decode(payload, "payload")), key, signature: decode(found.sig, "signature") };
  }
  const named = signatures.map(({ keyid }) => keyid?.slice(0, 100)).join(", ") || "no key";
  throw new VerificationError(`no signature is by one of the given keys; the envelope names ${named}`);
}

/** Node's decoder skips what it does not know and ignores spare bits, so many texts would pass for one. */
function decode(base64: string, what: string): Buffer {
  const bytes = Buffer.from(base64, "base64");
  if (bytes.toString("base64") !== base64) throw new VerificationError(`the ${what} is not canonical base64`);
  return bytes;
}

function jsonOf(payload: Buffer): unknown {
  try {
    return JSON.parse(payload.toString());
  } catch (cause) {
    throw new VerificationError("the payload is not JSON", { cause });
  }
}

function parsed<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const problems = error.issues.slice(0, 3).map(({ path, message }) => [...path, message].join(": "));
  throw new VerificationError(`not ${what} (${problems.join("; ").slice(0, 500)})`);
}
