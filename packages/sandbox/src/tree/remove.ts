import { lstat, rm } from "node:fs/promises";
import { system } from "../system.ts";

/** Removes whatever a command left: also folders that it locked, or nested deeper than a path can name. */
export async function removeTree(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    // chmod follows a link that it is given, though none that it meets.
    if ((await lstat(path)).isDirectory()) await system("chmod", "-Rf", "u+rwX", path).catch(() => {});
    await system("rm", "-rf", path);
  }
}
