import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { DRAFTS } from "./layout.ts";

/** Moves an entry to where no review looks, so that none meets it half deleted. Undefined if it cannot be moved. */
export function withdraw(entry: string): string | undefined {
  const place = join(entry, "../..", DRAFTS, randomUUID());
  try {
    mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
    renameSync(entry, place);
    return place;
  } catch {
    return undefined;
  }
}
