import { existsSync, realpathSync } from "node:fs";
import { orUndefined } from "../if-present.ts";

// Under a name that no host uses, so that no toolchain has to be mounted inside the tree.
export const TREE = "/veto/tree";
export const HOME = "/veto/home";

/** The same on every worker, so that no result depends on whether one runs as root. */
export const USER = { name: "veto", id: "1000" };

export function realPathOf(path: string): string | undefined {
  // Most paths that are asked about are absent, and an error takes far longer to make than the look does.
  return existsSync(path) ? orUndefined(() => realpathSync.native(path)) : undefined;
}

/** The paths that lie inside no other of them. */
export function outermost(paths: string[]): string[] {
  const unique = [...new Set(paths)].sort();
  return unique.filter((path) => !unique.some((other) => other !== path && isWithin(path, other)));
}

/** For normalised paths. Each command compares every pair of mounts, for which is-path-inside is too slow. */
export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
