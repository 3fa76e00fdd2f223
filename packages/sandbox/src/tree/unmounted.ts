// Edits an overlay that has never been mounted, through its upper folder, which spares a sandbox's start. Each function
// returns false and does nothing where only the mounted tree can show what the edit means.
import type { Stats } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { system } from "../system.ts";
import { type Entry, holds, locateEntry, namesOf, writeEntry } from "./files.ts";

export async function writeUnmounted(upper: string, layers: string[], path: string, entry: Entry): Promise<boolean> {
  // A folder that a file hides would show again if a later write made that file a folder.
  for (const layer of layers) if ((await locateEntry(layer, path))?.isDirectory()) return false;
  await writeEntry(upper, path, entry);
  return true;
}

export async function removeUnmounted(upper: string, layers: string[], path: string): Promise<boolean> {
  const names = namesOf(path) ?? [];
  if ((await holds(upper, path)) || !(await topmost(layers, names))?.isFile()) return false;
  await writeEntry(upper, path, { bytes: new Uint8Array(), executable: false });
  const whiteout = join(upper, ...names);
  await rm(whiteout);
  await system("mknod", whiteout, "c", "0", "0");
  return true;
}

/** The entry in the highest layer that has the path's first name, since no layer above that one can hide it. */
async function topmost(layers: string[], names: string[]): Promise<Stats | undefined> {
  for (const layer of layers.toReversed())
    if (await holds(layer, names[0] ?? "")) return locateEntry(layer, names.join("/"));
  return undefined;
}
