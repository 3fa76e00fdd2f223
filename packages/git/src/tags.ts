import { randomUUID } from "node:crypto";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Commit } from "./commits.ts";
import type { Mirror } from "./mirror.ts";
import { askRemote } from "./remote.ts";

export interface Tag {
  /** In full, as in refs/tags/v1. */
  ref: string;
  /** What the ref points to. For an annotated tag, that is not the commit. */
  hash: string;
  commit: string;
}

const LISTING_FILE = "tags";

/** The repository's tags. Unless `afresh`, and also if it cannot be reached, the last listing in the mirror will do. */
export async function listTags(mirror: Mirror, afresh: boolean): Promise<Tag[]> {
  const file = join(mirror.folder, LISTING_FILE);
  const kept = await readFile(file, "utf8").catch(() => undefined);
  if (kept !== undefined && !afresh) return parseTags(kept);
  const listing = await askRemote(mirror, ["--tags"]).catch((error: unknown) => {
    if (kept === undefined) throw error;
    return kept;
  });
  const draft = `${file}-${randomUUID()}`;
  await writeFile(draft, listing);
  await rename(draft, file);
  return parseTags(listing);
}

function parseTags(listing: string): Tag[] {
  const tags = new Map<string, Tag>();
  for (const [, hash = "", ref = ""] of listing.matchAll(/^([0-9a-f]{40})\t(refs\/tags\/\S+?)(?:\^\{\})?$/gm)) {
    tags.set(ref, { ref, hash: tags.get(ref)?.hash ?? hash, commit: hash });
  }
  return [...tags.values()];
}

/** Any other tag would bring commits into the mirror that commands must not read, such as held-out tests. */
export async function tagsInHistory(mirror: Mirror, tags: Tag[], { hash }: Commit): Promise<Tag[]> {
  if (tags.length === 0) return [];
  const history = new Set((await mirror.git(["rev-list", hash])).toString().split("\n"));
  return tags.filter(({ commit }) => history.has(commit));
}
