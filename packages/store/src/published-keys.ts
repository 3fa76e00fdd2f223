import { createPublicKey } from "node:crypto";
import { keyIdOf, type PublicKey } from "@veto/core";
import type { KeyToPublish, Store } from "./contract.ts";
import type { Objects } from "./driver.ts";
import { CURRENT_KEY, hashed, KEYS } from "./layout.ts";
import { orDamaged } from "./stored-json.ts";

export function keysIn(objects: Objects): Pick<Store, "recordKey" | "publishKey" | "keys"> {
  const recorded = new Set<string>();
  const currentKeyid = async () => (await objects.get(CURRENT_KEY))?.toString().trim();
  const ensure = async (path: string, content: string) => (await objects.stat(path)) ?? objects.create(path, content);

  async function recordKey({ keyid, publicPem }: KeyToPublish): Promise<void> {
    if (recorded.has(keyid)) return;
    await ensure(`${KEYS}/${hashed(keyid)}.pem`, publicPem);
    await ensure(CURRENT_KEY, `${keyid}\n`);
    recorded.add(keyid);
  }

  return {
    recordKey,
    async publishKey(key) {
      await recordKey(key);
      if ((await currentKeyid()) !== key.keyid) await objects.put(CURRENT_KEY, `${key.keyid}\n`);
    },
    async keys() {
      const current = await currentKeyid();
      const keys: PublicKey[] = [];
      for await (const { name } of objects.list(KEYS)) {
        const pem = name.endsWith(".pem") && (await objects.get(`${KEYS}/${name}`))?.toString();
        if (!pem) continue;
        const keyid = orDamaged(`${KEYS}/${name}`, () => keyIdOf(createPublicKey(pem)));
        keys.push({ keyid, pem, current: keyid === current });
      }
      return keys.sort((a, b) => Number(b.current) - Number(a.current) || a.keyid.localeCompare(b.keyid));
    },
  };
}
