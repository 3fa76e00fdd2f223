import { InputError } from "@veto/core";
import type { Store } from "./contract.ts";
import { pathsOf, TEMPORARY } from "./layout.ts";

export interface GarbageOptions {
  /** A blob goes once it has been neither written nor touched for this long. */
  olderThanMs: number;
  dryRun?: boolean;
  /** `TENANT/DIGEST` of each blob that must stay whatever its age, such as the inputs of waiting tasks. */
  keep?: ReadonlySet<string>;
}

/** In a dry run, what would have happened. */
export interface GarbageCollected {
  /** The blobs that stay. */
  blobs: number;
  bytes: number;
  removedBlobs: number;
  removedBytes: number;
  removedTemporary: number;
}

/** No write takes this long, so an older temporary file belongs to a process that died. */
const STALE_TEMPORARY_MS = 60 * 60 * 1000;

/** Removes old blobs and abandoned temporary files. It never looks where manifests, series, keys and records lie. */
export async function collectGarbage(
  store: Store,
  { olderThanMs, dryRun = false, keep = new Set() }: GarbageOptions,
): Promise<GarbageCollected> {
  if (!(olderThanMs >= 0)) throw new InputError("the retention must be a duration of zero or more");
  const { objects } = store.driver;
  const startedMs = Date.now();
  const result = { blobs: 0, bytes: 0, removedBlobs: 0, removedBytes: 0, removedTemporary: 0 };

  const removeIfOlder = async (path: string, listedMs: number, ageMs: number): Promise<boolean> => {
    const isOld = (modifiedMs: number): boolean => modifiedMs <= startedMs - ageMs;
    // A listing can be minutes old, and a new task may have touched the blob since.
    if (!isOld(listedMs) || !isOld((await objects.stat(path))?.modifiedMs ?? 0)) return false;
    if (!dryRun) await objects.remove(path);
    return true;
  };

  const folders = (await store.tenants()).flatMap((tenant) =>
    [pathsOf(tenant).blobs, pathsOf(tenant).hiddenBlobs].map((folder) => ({ tenant, folder })),
  );
  for (const { tenant, folder } of folders) {
    for await (const { name, bytes, modifiedMs } of objects.list(folder)) {
      if (!/^[0-9a-f]{64}$/.test(name)) continue;
      const removed =
        !keep.has(`${tenant}/sha256:${name}`) && (await removeIfOlder(`${folder}/${name}`, modifiedMs, olderThanMs));
      result[removed ? "removedBlobs" : "blobs"] += 1;
      result[removed ? "removedBytes" : "bytes"] += bytes;
    }
  }
  for await (const { name, modifiedMs } of objects.list(TEMPORARY)) {
    // Veto names its temporary files by UUID. Anything else is someone's own file.
    if (!/^[0-9a-f-]{36}$/.test(name)) continue;
    if (await removeIfOlder(`${TEMPORARY}/${name}`, modifiedMs, STALE_TEMPORARY_MS)) result.removedTemporary += 1;
  }
  return result;
}
