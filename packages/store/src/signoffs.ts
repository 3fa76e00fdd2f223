import { type Signoff, type SignoffRecords, signoffSchema } from "@veto/core";
import type { Objects } from "./driver.ts";
import { hashed } from "./layout.ts";
import { parseIfSound } from "./stored-json.ts";

export function signoffsIn(objects: Objects, folder: string): SignoffRecords {
  const pathOf = (scope: string, item: string): string => `${folder}/${hashed(`${scope}\n${item}`)}.json`;
  /** A record that is withdrawn or damaged vouches for nothing, so its item is asked again. */
  const read = async (scope: string, item: string): Promise<Signoff[]> => {
    const signoff = parseIfSound(signoffSchema, await objects.get(pathOf(scope, item)));
    return signoff?.item === item ? [signoff] : [];
  };
  return {
    async add(scope, signoffs) {
      for (const signoff of signoffs) {
        const [path, json] = [pathOf(scope, signoff.item), `${JSON.stringify({ ...signoff, scope })}\n`];
        const isKept = (await objects.create(path, json)) || (await read(scope, signoff.item)).length > 0;
        if (!isKept) await objects.put(path, json);
      }
    },
    async withdraw(scope, items) {
      // A mark and not a removal, since a copy of the store removes nothing from its target.
      for (const item of items)
        await objects.put(pathOf(scope, item), `${JSON.stringify({ withdrawn: item, scope })}\n`);
    },
    find: async (scope, items) => (await Promise.all(items.map((item) => read(scope, item)))).flat(),
  };
}
