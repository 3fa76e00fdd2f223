import { rmdirSync } from "node:fs";
import type { Sandbox } from "@veto/sandbox";
import type { Entry } from "./cache/entry.ts";
import type { Leases } from "./cache/leases.ts";

/** Ends the sandbox. `finish` may alter the layer before it is declared final. */
export async function keepAsLayer(
  sandbox: Sandbox,
  leases: Leases,
  finish?: (folder: string) => Promise<void>,
): Promise<Entry> {
  const layer = leases.draft();
  rmdirSync(layer.content);
  await sandbox.keep(layer.content);
  await finish?.(layer.content);
  await layer.stamp();
  return layer;
}
