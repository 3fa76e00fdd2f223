import { createPrivateKey, createPublicKey, sign } from "node:crypto";
import { type Envelope, keyIdOf, type Manifest } from "@veto/core";
import { readKey } from "./keys.ts";
import { PAYLOAD_TYPE, signedBytes, toStatement } from "./statement.ts";

export interface Signer {
  keyid: string;
  publicPem: string;
  sign(manifest: Manifest): Envelope;
}

export function createSigner(privatePem: string, what = "the private key"): Signer {
  const privateKey = readKey(privatePem, what, createPrivateKey);
  const key = createPublicKey(privateKey);
  const keyid = keyIdOf(key);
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
