import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, parse } from "node:path";
import { errnoOf, InputError, messageOf } from "@veto/core";
import { type Checkpoint, LogFile } from "./log-file.ts";
import type { Reader } from "./reader.ts";

export interface Following {
  /** Where each path was left by the last cycle. */
  previous: Readonly<Record<string, Checkpoint>>;
  /** Filled in for the next. */
  next: Record<string, Checkpoint>;
  readerFor(path: string): Reader;
  signal?: AbortSignal | undefined;
}

/** Reads what is new in a log: first the rest of it, if it has been rotated away, and then the file at `path`. */
export async function follow(path: string, following: Following): Promise<void> {
  const left = following.previous[path];
  try {
    if (left && !(await holds(path, left))) {
      for (const rotated of await rotatedSince(path, left)) await readOn(rotated, following, path);
    }
    await readOn(path, following, path);
  } catch (error) {
    if (error instanceof InputError || following.signal?.aborted) throw error;
    // Between a rotation and the next write there may be no file.
    if (left && errnoOf(error) === "ENOENT") return;
    throw new InputError(`cannot read ${path}: ${messageOf(error)}`, { cause: error });
  } finally {
    if (left) following.next[path] ??= left;
  }
}

/** A checkpoint of any path counts, so a log that is given under both its old name and its new one is read once. */
function readOn(path: string, { previous, next, readerFor, signal }: Following, followed: string): Promise<void> {
  return LogFile.using(path, async (file) => {
    const known = [...Object.values(previous), ...Object.values(next)];
    const { offset = 0, line = 1 } = (file.seekable && (await file.furthestOf(known))) || {};
    const position = { offset, line };
    await readerFor(path).read(until(signal, file.from(offset)), position);
    if (!file.seekable || position.offset === 0) return;
    next[path] = await file.checkpointAt(position);
    next[followed] = next[path];
  });
}

async function* until(signal: AbortSignal | undefined, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    signal?.throwIfAborted();
    yield chunk;
  }
}

/** A neighbour that cannot be read is not the log that was left. */
function holds(path: string, checkpoint: Checkpoint): Promise<boolean> {
  return LogFile.using(path, (file) => file.furthestOf([checkpoint])).then(Boolean, () => false);
}

/** The file that now holds the checkpoint, and any that were rotated after it, oldest first. */
async function rotatedSince(path: string, checkpoint: Checkpoint): Promise<string[]> {
  const stem = parse(path).name;
  const names = (await readdir(dirname(path))).filter((name) => name.startsWith(stem) && name !== basename(path));
  const files: { path: string; shape: string; modifiedMs: number }[] = [];
  for (const name of names) {
    const stats = await stat(join(dirname(path), name)).catch(() => undefined);
    const shape = name.slice(stem.length).replace(/\.gz$/i, "").replace(/\d+/g, "0");
    if (stats?.isFile()) files.push({ path: join(dirname(path), name), shape, modifiedMs: stats.mtimeMs });
  }
  files.sort((a, b) => b.modifiedMs - a.modifiedMs || a.path.localeCompare(b.path));
  for (const [index, { path: candidate, shape }] of files.entries()) {
    if (!(await holds(candidate, checkpoint))) continue;
    const sinceThen = files.slice(0, index + 1).filter((file) => file.shape === shape);
    return sinceThen.map((file) => file.path).reverse();
  }
  return [];
}
