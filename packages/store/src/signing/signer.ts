import { createPrivateKey, createPublicKey, sign } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError, messageOf } from "@veto/core";
import { createOnce, dataFolder } from "@veto/host";
import type { Signer } from "../contract.ts";
import { defaultLocation, storeLocation } from "../location.ts";
import { generateKeyPem, readKey, toVerifyingKey } from "./keys.ts";
import { PAYLOAD_TYPE, signedBytes, toStatement } from "./statement.ts";

export function createSigner(privatePem: string, what = "the private key"): Signer {
  const privateKey = readKey(privatePem, what, createPrivateKey);
  const { keyid, key } = toVerifyingKey(createPublicKey(privateKey));
  return {
    keyid,
    publicPem: key.export({ type: "spki", format: "pem" }).toString(),
    sign(manifest) {
      const payload = Buffer.from(JSON.stringify(toStatement(manifest)));
      const sig = sign(null, signedBytes(payload), privateKey).toString("base64");
      return { payloadType: PAYLOAD_TYPE, payload: payload.toString("base64"), signatures: [{ keyid, sig }] };
    },
  };
}

/** A shared store gets no key by itself: each machine would make its own, and no verifier would know of them. */
export async function loadSigner(env: NodeJS.ProcessEnv): Promise<Signer> {
  const path = env.VETO_SIGNING_KEY || join(dataFolder(env), "keys/signing.pem");
  if (path.includes("PRIVATE KEY-----")) {
    throw new InputError("VETO_SIGNING_KEY must be the name of a file, not the key itself");
  }
  const mayCreate = storeLocation(env) === defaultLocation(env);
  const pem = await (mayCreate ? createOnce(path, generateKeyPem) : readFile(path, "utf8")).catch((cause: unknown) => {
    const mend = mayCreate
      ? ""
      : ". With VETO_STORE set, no key is made for you: run `veto keygen FILE`, and set VETO_SIGNING_KEY to that file";
    throw new InputError(`cannot read the signing key: ${messageOf(cause)}${mend}`, { cause });
  });
  return createSigner(pem, `the private key ${path}`);
}
