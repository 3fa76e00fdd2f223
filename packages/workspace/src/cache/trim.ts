import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { removeTree } from "@veto/sandbox";
import { SIZE_FILE } from "./entry.ts";
import { DRAFTS, LEASE_MS, LEASE_PREFIX, LOCKS } from "./layout.ts";
import { survey } from "./stamp.ts";
import { withdraw } from "./withdraw.ts";

/** `entries` and `bytes` are what stays. */
export interface Trimmed {
  entries: number;
  bytes: number;
  removedEntries: number;
  removedBytes: number;
}

interface Found {
  path: string;
  bytes: number;
  usedMs: number;
  /** A draft that nobody holds was left by a process that died. */
  isDraft: boolean;
}

/** Removes the least recently used entries until the rest fit in `maxBytes`. Those that a review is using stay. */
export async function trimCaches(cacheFolder: string, maxBytes: number): Promise<Trimmed> {
  const found: Found[] = [];
  for (const path of await entriesIn(cacheFolder)) found.push(...(await describe(path)));
  const bytes = found.reduce((sum, entry) => sum + entry.bytes, 0);
  const result = { entries: found.length, bytes, removedEntries: 0, removedBytes: 0 };
  for (const entry of found.sort((a, b) => Number(b.isDraft) - Number(a.isDraft) || a.usedMs - b.usedMs)) {
    if (!entry.isDraft && result.bytes <= maxBytes) break;
    if (await isInUse(entry)) continue;
    await removeTree(withdraw(entry.path) ?? entry.path);
    result.entries -= 1;
    result.bytes -= entry.bytes;
    result.removedEntries += 1;
    result.removedBytes += entry.bytes;
  }
  return result;
}

/** Only folders in Veto's own layout, so that a wrong `cacheFolder` loses nothing. */
async function entriesIn(cacheFolder: string): Promise<string[]> {
  let paths = [cacheFolder];
  for (const level of [/^v\d+$/, /./, /^[0-9a-f]{32}$/, new RegExp(`^(?!${LOCKS}$)`), /./]) {
    const children = await Promise.all(
      paths.map(async (path) =>
        (await namesIn(path)).filter((name) => level.test(name)).map((name) => join(path, name)),
      ),
    );
    paths = children.flat();
  }
  return paths;
}

/** Nothing for an entry that goes meanwhile. */
async function describe(path: string): Promise<Found[]> {
  try {
    const { mtimeMs } = await stat(path);
    const recorded = Number(await readFile(join(path, SIZE_FILE), "utf8").catch(() => undefined));
    const bytes = Number.isNaN(recorded) ? await sizeOf(path) : recorded;
    return [{ path, bytes, usedMs: mtimeMs, isDraft: basename(dirname(path)) === DRAFTS }];
  } catch {
    return [];
  }
}

/** An entry that cannot be walked still has to be found, so that it can be removed. */
function sizeOf(path: string): Promise<number> {
  return survey(path).then(
    ({ bytes }) => bytes,
    () => 0,
  );
}

async function isInUse({ path, usedMs, isDraft }: Found): Promise<boolean> {
  const isFresh = (timeMs: number): boolean => Date.now() - timeMs < LEASE_MS;
  // A draft's folder is made a moment before its lease.
  if (isDraft && isFresh(usedMs)) return true;
  const leases = (await namesIn(path)).filter((name) => name.startsWith(LEASE_PREFIX));
  const renewals = await Promise.all(leases.map((name) => stat(join(path, name)).catch(() => undefined)));
  return renewals.some((stats) => stats && isFresh(stats.mtimeMs));
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}
