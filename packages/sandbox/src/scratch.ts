import { mkdirSync, mkdtempSync, readFileSync, readlinkSync } from "node:fs";
import { readdir, stat, utimes } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { errnoOf, sha256 } from "@veto/core";
import { orUndefined } from "./if-present.ts";
import { removeTree } from "./tree/remove.ts";

const HEARTBEAT_MS = 60_000;
const SILENCE_MS = 60 * HEARTBEAT_MS;
const OWNED = /^box-([0-9a-f]{8})-(\d+)-(\d+)-/;

export interface Lease {
  folder: string;
  release(): Promise<void>;
}

/** A private folder whose name tells which process owns it. */
export function leaseFolder(scratch: string): Lease {
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(scratch, `box-${pidScope()}-${process.pid}-${startOf(process.pid)}-`));
  const heartbeat = setInterval(() => utimes(folder, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
  return {
    folder,
    release: () => {
      clearInterval(heartbeat);
      return removeTree(folder);
    },
  };
}

/** Removes what dead workers left. A folder that cannot be removed now is tried again by the next sweep. */
export async function sweep(scratch: string, remove: (folder: string) => Promise<void> = removeTree): Promise<void> {
  for (const name of await readdir(scratch).catch(() => [])) {
    const folder = join(scratch, name);
    if (await isAbandoned(folder, name)) await remove(folder).catch(() => {});
  }
}

async function isAbandoned(folder: string, name: string): Promise<boolean> {
  const [, scope, pid, start] = OWNED.exec(name) ?? [];
  if (!scope) return false;
  if (scope === pidScope()) return !isAlive(Number(pid)) || startOf(Number(pid)) !== start;
  // The owner is in another container or an earlier boot, where its pid means nothing to us.
  const status = await stat(folder).catch(() => undefined);
  return status !== undefined && Date.now() - status.mtimeMs > SILENCE_MS;
}

function pidScope(): string {
  const boot = orUndefined(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8"));
  return sha256(`${hostname()} ${boot} ${orUndefined(() => readlinkSync("/proc/self/ns/pid"))}`).slice(-8);
}

/** Tells a process from a later one that was given the same pid. */
function startOf(pid: number): string {
  const line = orUndefined(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  return line?.slice(line.lastIndexOf(")") + 2).split(" ")[19] ?? "0";
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === "EPERM";
  }
}
