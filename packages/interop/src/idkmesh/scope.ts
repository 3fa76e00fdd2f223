import type { FileDiff } from "@veto/diff";
import { fnmatcher } from "../python/fnmatch.ts";
import { byCodePoint } from "../python/json.ts";
import type { WorkUnit } from "./work-unit.ts";

export function observeScope(files: FileDiff[], { constraints, permissions }: WorkUnit) {
  const { allowed_paths, forbidden_paths } = constraints;
  const { filesystem_write } = permissions;
  const isForbidden = anyOf(forbidden_paths);
  const isAllowed = anyOf(allowed_paths);
  const isWritable = anyOf(filesystem_write);
  // Whoever applies the patch may strip a folder that Veto did not take for a prefix.
  const disguised = new Set(files.filter(({ aliases }) => aliases.some(isForbidden)).map(({ path }) => path));
  const changed_paths = [...new Set(files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]))].sort(byCodePoint);
  const violations = changed_paths.flatMap((path) => [
    ...(isForbidden(path) || disguised.has(path) ? [`forbidden path changed: ${path}`] : []),
    ...(isAllowed(path) ? [] : [`path outside constraints.allowed_paths: ${path}`]),
    ...(isWritable(path) ? [] : [`path outside permissions.filesystem_write: ${path}`]),
  ]);
  return { changed_paths, allowed_paths, forbidden_paths, filesystem_write, violations };
}

function anyOf(patterns: string[]): (path: string) => boolean {
  const matchers = patterns.map(fnmatcher);
  return (path) => matchers.some((matches) => matches(path));
}
