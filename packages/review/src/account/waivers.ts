// What the base says of a file: that a person must read it, or that nobody need.
import { readMarks } from "@veto/edits";
import { matcherOf } from "@veto/globs";
import type { RepositoryContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";

export interface Waiver {
  why: string;
  /** An attribute is set to keep a file out of diffs, so it does not waive a credential or a lockfile's hosts. */
  isByPolicy: boolean;
}

const namesOf = ({ from, to }: ChangedPath): string[] => [from ?? [], to ?? []].flat();

export function isAlwaysAsked({ rules }: RepositoryContext, file: ChangedPath): boolean {
  return namesOf(file).some(matcherOf(rules.paths.ask));
}

/** A file that moves is waived only if both of its paths are. */
export async function readWaivers(context: RepositoryContext): Promise<(file: ChangedPath) => Waiver | undefined> {
  const { rules, change } = context;
  const folders = new Set([""]);
  for (const path of change.paths)
    for (const slash of path.matchAll(/\//g)) folders.add(path.slice(0, slash.index + 1));
  const markOn = readMarks(await change.sources.base.read([...folders].map((folder) => `${folder}.gitattributes`)));
  return (file) => {
    const names = namesOf(file);
    if (isAlwaysAsked(context, file)) return undefined;
    if (names.every(matcherOf(rules.paths.unread))) return { why: "paths.unread names it", isByPolicy: true };
    // A new .gitattributes in a generated folder would otherwise wave itself through.
    const marks = names.map((path) => (path.endsWith(".gitattributes") ? undefined : markOn(path)));
    return marks.every(Boolean)
      ? { why: `the base's .gitattributes marks it ${marks[0]}`, isByPolicy: false }
      : undefined;
  };
}
