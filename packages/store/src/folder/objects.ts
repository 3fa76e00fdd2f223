import { type BigIntStats, linkSync } from "node:fs";
import { open, readFile, rename, rm, utimes } from "node:fs/promises";
import { dirname } from "node:path";
import { errnoOf } from "@veto/core";
import type { Entry, Objects } from "../driver.ts";
import type { Disk } from "./disk.ts";

export function folderObjects(disk: Disk): Objects {
  async function* entries(folder: string): AsyncGenerator<{ name: string; stats: BigIntStats }> {
    try {
      for await (const name of disk.names(folder)) {
        const stats = disk.stat(`${folder}/${name}`);
        if (stats) yield { name, stats };
      }
    } catch (error) {
      throw disk.failure(error);
    }
  }

  return {
    get: (path) => disk.guarded(() => readFile(disk.at(path)).catch(disk.ifAbsent)),
    range: (path, start, length) =>
      disk.guarded(async () => {
        const file = await open(disk.at(path)).catch(disk.ifAbsent);
        const read = await file?.read(Buffer.allocUnsafe(length), 0, length, start).finally(() => file.close());
        return read?.buffer.subarray(0, read.bytesRead);
      }),
    stat: (path) =>
      disk.guarded(async () => {
        const stats = disk.stat(path);
        return stats && toEntry(stats);
      }),
    put: (path, content) =>
      disk.guarded(() => disk.commit(dirname(path), content, (temporary) => rename(temporary, disk.at(path)))),
    create: (path, content) =>
      disk.guarded(() => disk.commit(dirname(path), content, (temporary) => linkIfAbsent(temporary, disk.at(path)))),
    touch: (path) =>
      disk.guarded(async () => {
        const now = new Date();
        return (await utimes(disk.at(path), now, now).then(() => true, disk.ifAbsent)) ?? false;
      }),
    remove: (path) => disk.guarded(() => rm(disk.at(path), { force: true })),
    async *list(folder) {
      for await (const { name, stats } of entries(folder)) if (stats.isFile()) yield { name, ...toEntry(stats) };
    },
    async subfolders(folder) {
      const names: string[] = [];
      for await (const { name, stats } of entries(folder)) if (stats.isDirectory()) names.push(name);
      return names;
    },
  };
}

/** Unlike a rename, a link never replaces what is there, so the first writer wins. */
export function linkIfAbsent(temporary: string, path: string): boolean {
  try {
    linkSync(temporary, path);
    return true;
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    throw error;
  }
}

function toEntry({ size, mtimeMs }: BigIntStats): Entry {
  return { bytes: Number(size), modifiedMs: Number(mtimeMs) };
}
