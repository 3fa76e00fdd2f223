// The account of a manifest or a lockfile.
import { posix } from "node:path";
import { type Concern, isExample, isLockfile, isManifest, packagesIn, readDependencyEdit } from "@veto/edits";
import { languageOf } from "@veto/syntax";
import type { RepositoryContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import type { Hunk } from "../repository/hunks.ts";
import type { Sources } from "../repository/sources.ts";
import { isAuxiliary } from "../test-side/names.ts";
import { pathOf, type Question } from "./findings.ts";
import { linesOfHunk } from "./lines.ts";
import { oncePerChange } from "./once.ts";

/** A large project's lockfile is far over the limit for sources. */
const MAX_LOCKFILE_BYTES = 32 * 2 ** 20;
const MAX_MANIFESTS = 500;
/** A new one of these only describes the code that comes with it. */
const PLAIN_DATA = /(^|\/)(package\.json|Cargo\.toml|go\.mod|pyproject\.toml)$/;
const TEST_DATA = /(^|\/)(_*fixtures_*|testdata)\//;

export interface DependencyAccount {
  questions: Question[];
  /** Something else in the file has changed too, and needs other evidence. */
  altersMore: boolean;
}

/** Undefined for any other file. */
export async function readDependencies(
  context: RepositoryContext,
  file: ChangedPath,
): Promise<DependencyAccount | undefined> {
  const { change, testSide } = context;
  const path = pathOf(file);
  if (!(isLockfile(path) || isManifest(path)) || TEST_DATA.test(path)) return undefined;
  const [before, after] = [await textIn(change.sources.base, file.from), await textIn(change.sources.head, file.to)];
  if ((file.from && before === undefined) || (file.to && after === undefined)) return undefined;
  const edit = readDependencyEdit({ path, before, after });
  if (!edit) return undefined;
  if (edit.unread) {
    const message = `Veto cannot tell which packages it names: ${edit.unread}.`;
    return { questions: [{ kind: "unchecked", file, message }], altersMore: false };
  }

  const isShipped = !isExample(path) && !testSide.looksLikeTest(path);
  const hunks = await change.hunks(file);
  const questions: Question[] = [];
  for (const concern of edit.concerns) {
    const { newDependency, message } = concern;
    if (newDependency && (!isShipped || (await knownPackages(context)).has(newDependency))) continue;
    questions.push({ kind: "dependency_changed", file, message, lines: linesShowing(concern, hunks) });
  }
  for (const name of isShipped && file.to ? edit.dropped : []) {
    const user = await programFileImporting(context, name, path);
    const message = `${name} is no longer a runtime dependency, and ${user} still imports it.`;
    if (user)
      questions.push({ kind: "dependency_changed", file, message, lines: linesShowing({ words: [name] }, hunks) });
  }
  const comesOrGoes = PLAIN_DATA.test(path) && (!file.from || !file.to);
  const isSuccessor = ({ to }: ChangedPath): boolean =>
    to !== undefined && isLockfile(to) && posix.dirname(to) === posix.dirname(path);
  const isReplaced = isLockfile(path) && change.changes.some(isSuccessor);
  return { questions, altersMore: edit.altersMore && !comesOrGoes && !isReplaced };
}

async function textIn(sources: Sources, path: string | undefined): Promise<string | undefined> {
  if (path === undefined || (await sources.whyUnread(path)) !== "it is over 2 MB") return sources.text(path);
  const bytes = isLockfile(path) ? await sources.bytes(path) : undefined;
  return bytes && bytes.length <= MAX_LOCKFILE_BYTES ? bytes.toString() : undefined;
}

/** The repository's own packages, and those that the base already needs at run time. */
const knownPackages = oncePerChange(async ({ change: { sources }, testSide }: RepositoryContext) => {
  const namesOn = async (side: Sources, kind: "own" | "runtime"): Promise<string[]> => {
    const paths = [...side.paths].filter(
      (path) => isManifest(path) && !isExample(path) && !testSide.looksLikeTest(path),
    );
    const manifests = await side.read(paths.slice(0, MAX_MANIFESTS));
    return manifests.flatMap(({ path, text }) => packagesIn(path, text)[kind]);
  };
  return new Set([...(await namesOn(sources.base, "runtime")), ...(await namesOn(sources.head, "own"))]);
});

/** Tests have the developers' packages too, so they would not miss this one. */
async function programFileImporting(
  { change, testSide }: RepositoryContext,
  name: string,
  manifest: string,
): Promise<string | undefined> {
  const { head } = change.sources;
  const folder = manifest.slice(0, manifest.lastIndexOf("/") + 1);
  const isProgram = (path: string): boolean =>
    path.startsWith(folder) && languageOf(path) !== undefined && !testSide.looksLikeTest(path) && !isAuxiliary(path);
  for (const path of (await head.mentioning([name])).filter(isProgram)) {
    const { imports = [] } = (await head.outline(path)) ?? {};
    if (imports.some((specifier) => [name, `${name}/`, `${name}.`].includes(specifier.slice(0, name.length + 1))))
      return path;
  }
  return undefined;
}

/** Undefined if no changed line names it, as when only a section's header has moved. */
function linesShowing({ words }: Pick<Concern, "words">, hunks: Hunk[]): number[] | undefined {
  const wanted = words.map((word) => word.toLowerCase());
  const shows = (text: string): boolean => wanted.some((word) => text.toLowerCase().includes(word));
  const lines = hunks.flatMap((hunk) => {
    const added = linesOfHunk(hunk).filter((_, index) => shows(hunk.added[index] ?? ""));
    return added.length === 0 && hunk.removed.some(shows) ? linesOfHunk(hunk) : added;
  });
  return lines.length > 0 ? lines : undefined;
}
