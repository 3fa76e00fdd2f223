import { lstatSync, readdirSync, statfsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { errnoOf } from "@veto/core";
import { unavailable } from "../fault.ts";
import { system } from "../system.ts";
import { MB } from "./hard-limits.ts";

const FULL_BYTES = 16 * MB;
const FULL_INODES = 64;
const ENTRIES_PER_TURN = 500;
/** Empty files use up a disk too. */
const LEAST_ENTRY_BYTES = 512;
const SLASH = Buffer.from("/");

export interface Room {
  freeBytes: number;
  isFull: boolean;
}

export function roomAt(folder: string): Room {
  const { bavail, bsize, files, ffree } = statfsSync(folder);
  const freeBytes = bavail * bsize;
  return { freeBytes, isFull: freeBytes < FULL_BYTES || (files > 0 && ffree < FULL_INODES) };
}

export function diskFull(folder: string): Error {
  return unavailable(`the disk that holds ${folder} is full; free some space, or move VETO_DATA`);
}

/** The space that some folders take. They may change meanwhile. */
export async function usedBytes(folders: string[], bwrap: string | undefined): Promise<number> {
  const pending = folders.map((folder) => Buffer.from(folder));
  const linked = new Set<number>();
  let bytes = 0;
  for (let seen = 1, path = pending.pop(); path; path = pending.pop(), seen++) {
    if (seen % ENTRIES_PER_TURN === 0) await setImmediate();
    try {
      const status = lstatSync(path);
      if (status.isDirectory()) {
        for (const name of readdirSync(path, "buffer")) pending.push(Buffer.concat([path, SLASH, name]));
      } else if (status.nlink > 1) {
        if (linked.has(status.ino)) continue;
        linked.add(status.ino);
      }
      bytes += Math.max(status.blocks * 512, LEAST_ENTRY_BYTES);
    } catch (error) {
      if (["EACCES", "ENAMETOOLONG"].includes(errnoOf(error) ?? "")) return usedBytesByDu(folders, bwrap);
    }
  }
  return bytes;
}

/** du reaches any depth and, in a user namespace of its own, may read the folders that a command has locked. */
async function usedBytesByDu(folders: string[], bwrap: string | undefined): Promise<number> {
  const du = ["-c", 'du -skc "$@" 2>/dev/null | tail -n 1', "du", ...folders];
  const reader = ["--unshare-user", "--uid", "0", "--cap-add", "CAP_DAC_READ_SEARCH", "--ro-bind", "/", "/"];
  const total = await (bwrap ? system(bwrap, ...reader, "--dev", "/dev", "sh", ...du) : system("sh", ...du));
  return Number.parseInt(total, 10) * 1024;
}
