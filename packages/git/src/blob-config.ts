import { MODES } from "./folder.ts";
import type { Mirror } from "./mirror.ts";
import { readBlob } from "./objects.ts";
import { entryAt, isBlob, type Tree } from "./tree.ts";

/** The settings in a file such as .gitmodules, as git reads them. Undefined if git finds the file malformed. */
export async function readConfig(mirror: Mirror, tree: Tree, path: string): Promise<Map<string, string> | undefined> {
  const entry = entryAt(tree, path);
  if (!entry || !isBlob(entry) || entry.mode === MODES.link) return new Map();
  const { exitCode, stdout } = await mirror.run(["config", "--blob", entry.hash, "--no-includes", "--null", "--list"]);
  if (exitCode === 0) {
    const pairs = stdout.toString().matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g);
    return new Map(Array.from(pairs, ([, name = "", value = ""]) => [name, value]));
  }
  // Throws if it is the mirror that is at fault.
  await readBlob(mirror, entry.hash);
  return undefined;
}
