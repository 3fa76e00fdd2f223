import { execFile } from "node:child_process";
import { linkSync, mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import { entriesNotIn, type Tree, type TreeEntry, topmostRemovals } from "@veto/git";
import type { Entry } from "./cache/entry.ts";

/** What a layer must hold to turn one tree into another. */
export interface Delta {
  written: TreeEntry[];
  removed: TreeEntry[];
}

export function deltaBetween(from: Tree, to: Tree): Delta {
  return { written: entriesNotIn(to, from), removed: topmostRemovals(from, to) };
}

/** A sandbox without overlays knows no whiteouts, and takes a `.veto-` file in an upper layer for a note of its own. */
export function canBeCopied({ written, removed }: Delta): boolean {
  return removed.length === 0 && !written.some(({ key }) => key.startsWith(".veto-"));
}

/** A character device 0:0 in a layer hides that path in the layers below. Anyone who may mount an overlay may make one. */
export async function writeWhiteouts(layer: Entry, removed: readonly TreeEntry[]): Promise<void> {
  if (removed.length === 0) return;
  const whiteout = join(layer.path, "whiteout");
  await promisify(execFile)("mknod", [whiteout, "c", "0", "0"]);
  const inLayer = (key: string): Buffer =>
    Buffer.concat([Buffer.from(`${layer.content}/`), Buffer.from(key, "latin1")]);
  for (const { key } of removed) {
    mkdirSync(inLayer(posix.dirname(key)), { recursive: true });
    linkSync(whiteout, inLayer(key));
  }
}
