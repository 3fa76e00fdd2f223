import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { errnoOf, InputError, messageOf } from "@veto/core";
import isPathInside from "is-path-inside";
import { MAX_DOCUMENT_BYTES } from "../python/json.ts";
import type { Candidate, Entry } from "./candidate.ts";
import type { RawDocuments } from "./documents.ts";
import { realLocation } from "./real-location.ts";

export interface BundlePaths {
  work_unit: string;
  result_manifest: string;
  evaluator_plan: string;
  candidate_root: string;
}

const NOTHING_THERE = ["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"];

/** Throws InputError if a path cannot be read. What the files hold is judged later. */
export async function openBundle(paths: BundlePaths): Promise<{ raw: RawDocuments; candidate: Candidate }> {
  const root = await realLocation(paths.candidate_root);
  const stats = await stat(root).catch(() => undefined);
  if (!stats?.isDirectory()) throw new InputError(`the candidate root ${paths.candidate_root} is not a folder`);
  return {
    raw: {
      work_unit: await readDocument(paths.work_unit),
      result_manifest: await readDocument(paths.result_manifest),
      evaluator_plan: await readDocument(paths.evaluator_plan),
    },
    candidate: { holdsPlan: await liesInRoot(paths.evaluator_plan, paths), look: (locator) => look(root, locator) },
  };
}

export async function liesInRoot(path: string, { candidate_root }: BundlePaths): Promise<boolean> {
  const [real, root] = [await realLocation(path), await realLocation(candidate_root)];
  return real === root || isPathInside(real, root);
}

/** One byte past the limit is enough to have it refused. */
function readDocument(path: string): Promise<Buffer> {
  return buffer(createReadStream(path, { end: MAX_DOCUMENT_BYTES })).catch((error) => {
    throw new InputError(`cannot read ${path}: ${messageOf(error)}`, { cause: error });
  });
}

async function look(root: string, locator: string): Promise<Entry> {
  const path = await realLocation(join(root, locator));
  if (path !== root && !isPathInside(path, root)) return "outside";
  const stats = await stat(path).catch((error) => {
    if (!NOTHING_THERE.includes(errnoOf(error) ?? "")) throw error;
  });
  if (!stats?.isFile()) return "absent";
  return { size: stats.size, digest: () => digestOfFile(path), read: () => readFile(path) };
}

async function digestOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return `sha256:${hash.digest("hex")}`;
}
