import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { z } from "zod";

/**
 * The state of a folder that must not change. Deleting anything moves the time of the folder that held it, so the
 * folders' times show every loss, at a fraction of the cost of looking at the files.
 */
export const stampSchema = z.object({
  /** Files are not flushed to disk, so an entry is trusted only until the machine restarts. */
  boot: z.string(),
  /** Each folder's path, one byte to a character, with its time. */
  folders: z.array(z.tuple([z.string(), z.number()])),
  /** It lists only the top folders. */
  partial: z.boolean().optional(),
});
export type Stamp = z.infer<typeof stampSchema>;

export interface Survey {
  stamp: Stamp;
  bytes: number;
  files: number;
}

const FOLDERS_PER_TURN = 32;

let bootId: string | undefined;

function currentBoot(): string {
  bootId ??= readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return bootId;
}

function pathIn(root: string, relative: string): Buffer {
  return Buffer.concat([Buffer.from(root), Buffer.from(relative, "latin1")]);
}

/** Walks `root` without following links. Files in the top-level folder `uncounted` are not among `files`. */
export async function survey(root: string, uncounted?: string): Promise<Survey> {
  const found: Survey = { stamp: { boot: currentBoot(), folders: [] }, bytes: 0, files: 0 };
  const pending = [""];
  for (let folder = pending.pop(); folder !== undefined; folder = pending.pop()) {
    const path = pathIn(root, folder);
    const { mtimeMs } = lstatSync(path);
    if (found.stamp.folders.push([folder, mtimeMs]) % FOLDERS_PER_TURN === 0) await setImmediate();
    const counts = !`${folder}/`.startsWith(`/${uncounted}/`);
    for (const name of readdirSync(path, "latin1")) {
      const stats = lstatSync(pathIn(root, `${folder}/${name}`), { throwIfNoEntry: false });
      found.bytes += (stats?.blocks ?? 0) * 512;
      if (stats?.isDirectory()) pending.push(`${folder}/${name}`);
      else if (stats && counts) found.files += 1;
    }
  }
  return found;
}

export function isUnbroken(root: string, { boot, folders }: Stamp): boolean {
  try {
    return (
      boot === currentBoot() && folders.every(([folder, time]) => lstatSync(pathIn(root, folder)).mtimeMs === time)
    );
  } catch {
    return false;
  }
}
