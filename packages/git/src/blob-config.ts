import { MODES } from "./folder.ts";
import type { Mirror } from "./mirror.ts";
import { readBlob } from "./objects.ts";
import { entryAt, isBlob, type Tree } from "./tree.ts";

/** The settings in a file such as .gitmodules, as git reads them. Undefined if git finds the file malformed. */
export async function readConfig(mirror: Mirror, tree: Tree, path: string): Promise<Map<string, string> | undefined> {
  const entry = entryAt(tree, path);
  if (!entry || !isBlob(entry) || entry.mode === MODES.link) return new Map();
  // Through stdin, since `--blob` stumbles over a byte order mark in some releases of git.
  const input = await readBlob(mirror, entry.hash);
  const { exitCode, stdout } = await mirror.run(["config", "--file=-", "--no-includes", "--null", "--list"], { input });
  if (exitCode !== 0) return undefined;
  const pairs = stdout.toString().matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g);
  return new Map(Array.from(pairs, ([, name = "", value = ""]) => [name, value]));
}
