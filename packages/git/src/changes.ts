import type { Mirror } from "./mirror.ts";
import { entriesNotIn, type Tree } from "./tree.ts";

/** A rename has both names, an addition no `from`, a deletion no `to`. */
export interface Change {
  from?: string;
  to?: string;
}

const DIFF = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];

/** Every path that differs. It is worked out from the trees that checkouts are made of; git only pairs up renames. */
export async function changesBetween(mirror: Mirror, before: Tree, after: Tree): Promise<Change[]> {
  const gone = new Map(entriesNotIn(before, after).map(({ key, path }) => [key, path]));
  const edited: Change[] = [];
  const added = new Map<string, string>();
  for (const { key, path } of entriesNotIn(after, before)) {
    if (gone.delete(key)) edited.push({ from: path, to: path });
    else added.set(key, path);
  }
  const renamed: Change[] = [];
  for (const [fromKey, toKey] of gone.size > 0 && added.size > 0 ? await renames(mirror, before, after) : []) {
    renamed.push({ from: gone.get(fromKey), to: added.get(toKey) });
    gone.delete(fromKey);
    added.delete(toKey);
  }
  return [
    ...edited,
    ...renamed,
    ...Array.from(added.values(), (to) => ({ to })),
    ...Array.from(gone.values(), (from) => ({ from })),
  ];
}

async function renames(mirror: Mirror, before: Tree, after: Tree): Promise<[string, string][]> {
  const output = await mirror.git([...DIFF, "-z", "--name-status", "--diff-filter=R", before.hash, after.hash]);
  const pairs = output.toString("latin1").matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g);
  return Array.from(pairs, ([, from = "", to = ""]) => [from, to]);
}

/** The diff, with `context` lines around each edit. Only a file's content can make it binary. Throws OutputTooLarge past `maxBytes`. */
export function diffBetween(mirror: Mirror, before: Tree, after: Tree, maxBytes: number, context = 0): Promise<Buffer> {
  return mirror.git([...DIFF, "--patch", `--unified=${context}`, before.hash, after.hash], { maxBytes });
}
