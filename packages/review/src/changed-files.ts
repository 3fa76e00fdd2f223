import { Fault } from "@veto/core";
import { type Diff, parseDiff } from "@veto/diff";

/** What a change touches, whether it is a diff that is only read or two trees of a repository. */
export interface ChangedFiles {
  count: number;
  /** With both names of a rename. */
  paths: string[];
  /** Other paths that a diff could be taken to mean. */
  aliases: string[];
  diff(): Diff | Promise<Diff>;
}

/** Throws a Fault that says why a patch cannot be read. */
export function readDiff(bytes: Uint8Array): Diff {
  const diff = parseDiff(bytes);
  if (!("error" in diff)) return diff;
  const { code, line, message } = diff.error;
  throw new Fault(
    code,
    code === "patch_malformed" || code === "patch_unsupported" ? `line ${line}: ${message}` : message,
  );
}

export function filesOfDiff(diff: Diff): ChangedFiles {
  const paths: string[] = [];
  const aliases: string[] = [];
  for (const file of diff.files) {
    paths.push(file.path);
    if (file.oldPath !== null && file.oldPath !== file.path && file.status !== "copied") paths.push(file.oldPath);
    aliases.push(...file.aliases);
  }
  return { count: diff.files.length, paths, aliases, diff: () => diff };
}
