import { mkdir, statfs } from "node:fs/promises";
import { type Settings, Unavailable } from "@veto/fleet";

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
