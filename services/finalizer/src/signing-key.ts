import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createSigner, generateKeyPem, type Signer } from "@veto/attest";
import { InputError, messageOf } from "@veto/core";
import { createOnce, dataFolder } from "@veto/installation";
import { usesDefaultStore } from "@veto/store";

/** A shared store gets no key by itself: each machine would make its own, and no verifier would know of them. */
export async function loadSigner(env: NodeJS.ProcessEnv): Promise<Signer> {
  const path = env.VETO_SIGNING_KEY || join(dataFolder(env), "keys/signing.pem");
  if (path.includes("PRIVATE KEY-----")) {
    throw new InputError("VETO_SIGNING_KEY must be the name of a file, not the key itself");
  }
  const mayCreate = usesDefaultStore(env);
  const pem = await (mayCreate ? createOnce(path, generateKeyPem) : readFile(path, "utf8")).catch((cause: unknown) => {
    const advice = mayCreate
      ? ""
      : ". With VETO_STORE set, no key is made for you: run `veto keygen FILE`, and set VETO_SIGNING_KEY to that file";
    throw new InputError(`cannot read the signing key: ${messageOf(cause)}${advice}`, { cause });
  });
  return createSigner(pem, `the private key ${path}`);
}
