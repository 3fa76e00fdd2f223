import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Driver, OpenOptions } from "../driver.ts";
import { StoreAbsent } from "../errors.ts";
import { FORMAT_FILE, TEMPORARY } from "../layout.ts";
import { Disk, syncFolder } from "./disk.ts";
import { folderObjects } from "./objects.ts";
import { packedEnvelopes } from "./packs.ts";

/** A whole block, since a full disk may still have room for a few bytes inside an inode. */
const PROBE = Buffer.alloc(4096, "veto");

export async function openFolder(root: string, { create = true }: OpenOptions): Promise<Driver> {
  const disk = new Disk(root);
  // Before any folder is made, which would stand in the way of the volume's return.
  if (!create && !existsSync(disk.at(FORMAT_FILE))) throw new StoreAbsent(root);
  await disk.guarded(async () => {
    if (await mkdir(root, { recursive: true, mode: 0o700 })) await syncFolder(dirname(root));
    await mkdir(disk.at(TEMPORARY), { recursive: true });
  });
  return {
    objects: folderObjects(disk),
    envelopes: packedEnvelopes(disk),
    probe: () =>
      disk.guarded(async () => {
        disk.refusedWrites.assertNone();
        const path = disk.at(`${TEMPORARY}/${randomUUID()}`);
        try {
          await writeFile(path, PROBE).catch(disk.ifAbsent);
          if (!PROBE.equals(await readFile(path)))
            throw new Error("it returned bytes that differ from those that were written");
        } finally {
          await rm(path, { force: true });
        }
      }),
    close() {},
  };
}
