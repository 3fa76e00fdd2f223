import { mkdir, statfs } from "node:fs/promises";
import { join } from "node:path";
import { type Settings, Unavailable } from "@veto/fleet";
import { trimCaches } from "@veto/review";

const MB = 1024 ** 2;
const MIN_FREE_INODES = 1000;

export async function probeDisk({ dataFolder, minFreeBytes }: Settings): Promise<void> {
  await mkdir(dataFolder, { recursive: true, mode: 0o700 });
  const { bavail, bsize, ffree, files } = await statfs(dataFolder);
  const freeBytes = bavail * bsize;
  if (freeBytes < minFreeBytes) {
    throw new Unavailable(
      `${dataFolder} has ${Math.floor(freeBytes / MB)} MB free, and VETO_MIN_FREE_MB is ${minFreeBytes / MB}`,
    );
  }
  // Some file systems make inodes on demand, and report none.
  if (files > 0 && ffree < MIN_FREE_INODES) throw new Unavailable(`${dataFolder} has ${ffree} free inodes`);
}

/** A worker that takes no work would never trim its caches, which may be what fills the disk. So a failure empties them. */
export function diskProbeThatMakesRoom(settings: Settings): () => Promise<void> {
  let trimming = false;
  const makeRoom = async (): Promise<void> => {
    trimming = true;
    await trimCaches(join(settings.dataFolder, "cache"), 0).catch(() => undefined);
    trimming = false;
  };
  return () =>
    probeDisk(settings).catch((error: unknown) => {
      if (!trimming) void makeRoom();
      throw error;
    });
}
