import type { PublicKey } from "@veto/core";
import type { Signer } from "./contract.ts";
import type { Objects } from "./driver.ts";
import { CURRENT_KEY, hashed, KEYS } from "./layout.ts";
import { readPublicKeys } from "./signing/keys.ts";
import { orDamaged } from "./stored-json.ts";

/** Records a public key for good. It becomes the current one only if there is none. */
export async function recordKey(objects: Objects, { keyid, publicPem }: Signer): Promise<void> {
  const ensure = async (path: string, content: string): Promise<void> => {
    if (!(await objects.stat(path))) await objects.create(path, content);
  };
  await ensure(`${KEYS}/${hashed(keyid)}.pem`, publicPem);
  await ensure(CURRENT_KEY, `${keyid}\n`);
}

export async function publishKey(objects: Objects, signer: Signer): Promise<void> {
  await recordKey(objects, signer);
  if ((await currentKeyid(objects)) !== signer.keyid) await objects.put(CURRENT_KEY, `${signer.keyid}\n`);
}

/** The current key comes first. */
export async function publishedKeys(objects: Objects): Promise<PublicKey[]> {
  const current = await currentKeyid(objects);
  const keys: PublicKey[] = [];
  for await (const { name } of objects.list(KEYS)) {
    const pem = name.endsWith(".pem") && (await objects.get(`${KEYS}/${name}`))?.toString();
    if (!pem) continue;
    for (const { keyid } of orDamaged(`${KEYS}/${name}`, () => readPublicKeys([pem]))) {
      keys.push({ keyid, pem, current: keyid === current });
    }
  }
  return keys.sort((a, b) => Number(b.current) - Number(a.current) || a.keyid.localeCompare(b.keyid));
}

async function currentKeyid(objects: Objects): Promise<string | undefined> {
  return (await objects.get(CURRENT_KEY))?.toString().trim();
}
