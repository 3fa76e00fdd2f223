import { InputError } from "@veto/core";
import { z } from "zod";
import type { Records } from "./contract.ts";
import type { Objects } from "./driver.ts";
import { RECORD_NAME } from "./layout.ts";
import { parseStored } from "./stored-json.ts";

export function recordsIn(objects: Objects, collection: string): Records {
  const folder = `records/${checked(collection)}`;
  const pathOf = (name: string): string => `${folder}/${checked(name)}.json`;
  return {
    async get(name) {
      const json = RECORD_NAME.test(name) ? await objects.get(pathOf(name)) : undefined;
      return json && parseStored(z.unknown(), json, pathOf(name));
    },
    put: async (name, value) => objects.put(pathOf(name), `${JSON.stringify(value)}\n`),
    async names() {
      const names: string[] = [];
      for await (const { name } of objects.list(folder)) if (name.endsWith(".json")) names.push(name.slice(0, -5));
      return names.sort();
    },
  };
}

function checked(name: string): string {
  if (RECORD_NAME.test(name)) return name;
  throw new InputError(`${JSON.stringify(name)} cannot name a record: use up to 200 letters, digits, - and _`);
}
