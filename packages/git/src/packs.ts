import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

/** git gives up on a server after two minutes of silence, so no living fetch leaves its file alone for this long. */
const ABANDONED_MS = 5 * 60_000;

interface PackFile {
  path: string;
  bytes: number;
  writtenMs: number;
  /** git is still writing it, or was killed while it did. */
  isPartial: boolean;
}

function packFilesIn(objectsFolder: string): PackFile[] {
  const folder = join(objectsFolder, "pack");
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const path = join(folder, name);
    const status = statSync(path, { throwIfNoEntry: false });
    return status ? { path, bytes: status.size, writtenMs: status.mtimeMs, isPartial: name.startsWith("tmp_") } : [];
  });
}

/** Runs a fetch, and returns the size of the packs that it added. It leaves no part of a pack, nor that of a dead worker. */
export async function accountForPacks(objectsFolder: string, fetch: () => Promise<unknown>): Promise<number> {
  const before = packFilesIn(objectsFolder);
  const remove = ({ path }: PackFile): void => rmSync(path, { force: true });
  const added = (): PackFile[] =>
    packFilesIn(objectsFolder).filter(({ path }) => !before.some((old) => old.path === path));
  before.filter(({ isPartial, writtenMs }) => isPartial && Date.now() - writtenMs > ABANDONED_MS).forEach(remove);
  await fetch().catch((error: unknown) => {
    added()
      .filter(({ isPartial }) => isPartial)
      .forEach(remove);
    throw error;
  });
  return added().reduce((sum, { bytes }) => sum + bytes, 0);
}
