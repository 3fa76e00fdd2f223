// Does by copying what an overlay does by mounting.
import type { Stats } from "node:fs";
import { chmod, lstat, readdir, readFile, readlink, rm, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { system } from "../system.ts";
import { removeEntry, statusOf } from "./files.ts";
import { removeTree } from "./remove.ts";

/** In a kept layer, the paths that it takes away from the layers below, each ended by a NUL. */
const REMOVED = ".veto-removed.v1";
const NAMES_PER_COPY = 200;

export async function copyLayers(layers: string[], tree: string): Promise<void> {
  for (const [index, layer] of layers.entries()) {
    const hasList = index > 0 && (await statusOf(join(layer, REMOVED)))?.isFile();
    const removed = hasList ? await readFile(join(layer, REMOVED), "utf8") : "";
    for (const path of removed.split("\0")) await removeEntry(tree, path);
    await merge(layer, tree);
    if (hasList) await rm(join(tree, REMOVED));
  }
}

/** cp alone would write through a link of the lower layer, and stop where a file replaces a folder. */
async function merge(from: string, to: string): Promise<void> {
  await chmod(to, (await lstat(to)).mode | 0o700);
  const present = new Map((await readdir(to, { withFileTypes: true })).map((entry) => [entry.name, entry]));
  if (present.size === 0) return void (await system("cp", "-RPp", `${from}/.`, to));
  const whole: string[] = [];
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const below = present.get(entry.name);
    if (entry.isDirectory() && below?.isDirectory()) {
      await merge(join(from, entry.name), join(to, entry.name));
      continue;
    }
    if (below) await removeTree(join(to, entry.name));
    whole.push(join(from, entry.name));
  }
  while (whole.length > 0) await system("cp", "-RPp", ...whole.splice(0, NAMES_PER_COPY), to);
}

/** Cuts a copied tree down to what was written, so that it stacks as an overlay's upper folder would. */
export async function reduceToChanges(tree: string, layers: string[]): Promise<void> {
  const removed: string[] = [];
  const reduce = async (path: string, lower: string[]): Promise<void> => {
    const origins = new Map<string, string[]>();
    for (const layer of lower) {
      if (!(await statusOf(join(layer, path)))?.isDirectory()) continue;
      for (const name of await readdir(join(layer, path))) origins.set(name, [...(origins.get(name) ?? []), layer]);
    }
    for (const [name, holders] of origins) {
      const child = join(path, name);
      const [copy, original] = [join(tree, child), join(holders.at(-1) ?? tree, child)];
      const [now, before] = [await statusOf(copy), await statusOf(original)];
      if (!before) continue;
      if (!now) removed.push(child);
      else if (now.isDirectory() && before.isDirectory()) {
        await reduce(child, holders);
        if ((await readdir(copy)).length === 0) await rmdir(copy);
      } else if (await isUntouched(copy, now, original, before)) await rm(copy);
    }
  };
  await reduce(".", layers);
  await removeTree(join(tree, REMOVED));
  if (removed.length > 0) await writeFile(join(tree, REMOVED), removed.map((path) => `${path}\0`).join(""));
}

async function isUntouched(copy: string, now: Stats, original: string, before: Stats): Promise<boolean> {
  if (now.isSymbolicLink() && before.isSymbolicLink()) return (await readlink(copy)) === (await readlink(original));
  return now.isFile() && now.mode === before.mode && now.size === before.size && now.mtimeMs === before.mtimeMs;
}
