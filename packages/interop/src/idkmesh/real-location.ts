import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, sep } from "node:path";

const MAX_LINKS = 40;

/** Where a path leads once every link is followed, even if nothing is there yet. */
export async function realLocation(path: string, linksLeft = MAX_LINKS): Promise<string> {
  const existing = await realpath(path).catch(() => undefined);
  if (existing !== undefined) return existing;
  const folder = await realLocation(dirname(path), 0);
  const last = join(folder, basename(path));
  const target = linksLeft > 0 ? await readlink(last).catch(() => undefined) : undefined;
  if (target === undefined) return last;
  return realLocation(isAbsolute(target) ? target : `${folder}${sep}${target}`, linksLeft - 1);
}
