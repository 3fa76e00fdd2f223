// What can write to a forge, or sign a webhook, is encrypted with a key that workers do not have.
import { InputError, messageOf } from "@veto/core";
import { z } from "zod";
import { type Cipher, loadCipher } from "./cipher.ts";
import type { Records, Store } from "./contract.ts";
import { DamageError } from "./errors.ts";

const COLLECTIONS = ["forges", "webhooks"];
const encryptedSchema = z.looseObject({ encrypted: z.string() });

/** Throws InputError if this machine has no such key, or has the workers' key in its place. */
export async function loadForgeKey(env: NodeJS.ProcessEnv): Promise<Cipher> {
  const cipher = await loadCipher(env, { variable: "VETO_FORGE_KEY", file: "keys/forge.key" });
  if (cipher.keyId === (await loadWorkersKey(env))?.keyId) {
    throw new InputError(
      "VETO_FORGE_KEY is the same key as VETO_SECRETS_KEY, which workers hold. Make another with `openssl rand -base64 32`",
    );
  }
  return cipher;
}

/** Earlier releases fell back to the workers' key. This encrypts those records anew, once, and returns how many. */
export async function moveToForgeKey(store: Store, env: NodeJS.ProcessEnv): Promise<number> {
  const marks = store.records("migrations");
  if (await marks.get("forge-key")) return 0;
  let [moved, isComplete] = [0, true];
  for (const collection of COLLECTIONS) {
    const records = store.records(collection);
    for (const name of await records.names()) {
      const result = await moveRecord(records, name, `${collection}/${name}`, env).catch(unlessDamaged);
      if (result === "moved") moved += 1;
      // Another machine may have the key that this one lacks.
      if (result === "other key") isComplete = false;
    }
  }
  if (isComplete) await marks.put("forge-key", { at: new Date().toISOString() });
  return moved;
}

async function moveRecord(
  records: Records,
  name: string,
  place: string,
  env: NodeJS.ProcessEnv,
): Promise<"moved" | "other key" | undefined> {
  const record = encryptedSchema.safeParse(await records.get(name)).data;
  if (!record) return undefined;
  const forgeKey = await loadForgeKey(env).catch((cause: unknown) => {
    throw new InputError(`the store has forges or webhooks, which need a key of their own: ${messageOf(cause)}`, {
      cause,
    });
  });
  if (forgeKey.hasEncrypted(record.encrypted)) return undefined;
  const workersKey = await loadWorkersKey(env);
  if (!workersKey?.hasEncrypted(record.encrypted)) return "other key";
  await records.put(name, {
    ...record,
    encrypted: forgeKey.encrypt(workersKey.decrypt(record.encrypted, place), place),
  });
  return "moved";
}

function loadWorkersKey(env: NodeJS.ProcessEnv): Promise<Cipher | undefined> {
  return loadCipher(env).catch(() => undefined);
}

function unlessDamaged(error: unknown): undefined {
  if (!(error instanceof DamageError)) throw error;
}
