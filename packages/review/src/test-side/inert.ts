import { whyCodeIsInert } from "@veto/syntax";
import type { Change, ChangedPath } from "../repository/change.ts";
import { Importers } from "./importers.ts";
import { hasTestLikeName } from "./names.ts";

/** Says why an edit of a source file cannot alter what the program does, if that is so. */
export async function whyInert(change: Change, file: ChangedPath): Promise<string | undefined> {
  const { base, head } = change.sources;
  const { from, to } = file;
  if (from === undefined || to === undefined || base.isExecutable(from) !== head.isExecutable(to)) return undefined;
  if (from !== to) {
    const isSame = base.hashOf(from) === head.hashOf(to);
    return isSame && (await importersFollow(change, from, to)) ? "it only moved, and its importers follow" : undefined;
  }
  // The same text in other bytes is another program to a compiler that assumes an encoding.
  if ((await base.encodingOf(from)) !== (await head.encodingOf(to))) return undefined;
  return whyCodeIsInert(await change.edited(file), head);
}

/** A file that nothing imports may be found by its path, as a route or a plugin is. */
async function importersFollow({ sources, changes }: Change, from: string, to: string): Promise<boolean> {
  const [before, after] = [new Importers(sources.base, hasTestLikeName), new Importers(sources.head, hasTestLikeName)];
  const nowAt = (path: string): string | undefined => (changes.find((it) => it.from === path) ?? { to: path }).to;
  const importers = (await before.of(from)).flatMap((path) => nowAt(path) ?? []);
  for (const importer of importers) if (!(await after.importsOf(importer)).includes(to)) return false;
  const loaded = new Set(await after.importsOf(to));
  return importers.length > 0 && (await before.importsOf(from)).every((path) => loaded.has(nowAt(path) ?? ""));
}
