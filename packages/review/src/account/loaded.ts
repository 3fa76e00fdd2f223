// Whether the program uses a file whose name says that it is no part of it.
import { posix } from "node:path";
import { inertFile, isExample } from "@veto/edits";
import { entryFilesFor, groupBy, languageOf } from "@veto/syntax";
import type { RepositoryContext } from "../checks/check.ts";
import type { Sources } from "../repository/sources.ts";
import { stemOf } from "../test-side/importers.ts";
import { isAuxiliary, isCode } from "../test-side/names.ts";

/** These start a program, or say which file does. */
const LAUNCHER = /(^|\/)(package\.json|Procfile|[^/]*Dockerfile[^/]*)$/;
/** Frameworks and platforms load these by their place or name. */
const BY_CONVENTION =
  /(^|\/)(pages|app|api|routes|plugins|commands|functions|middlewares?|templatetags|bin|cmd|scripts)\/|(^|\/)(index|main|__main__|cli|server|app|middleware|hooks|admin|apps|models|signals|tasks|urls|settings|[aw]sgi|manage)\.[\w.]+$/;

function isProgram({ testSide }: RepositoryContext, path: string): boolean {
  const isApart = testSide.looksLikeTest(path) || isAuxiliary(path) || isExample(path);
  return !isApart && !inertFile({ path, before: undefined, after: undefined });
}

/** Those of these files that a file of the program imports, reads or starts. It takes one search for all. */
export async function loadedByProgram(context: RepositoryContext, paths: string[]): Promise<Set<string>> {
  const { head } = context.change.sources;
  const loaded = new Set<string>();
  if (paths.length === 0) return loaded;
  const wanted = new Set(paths);
  const byName = groupBy(paths, (path) => [posix.basename(path)]);
  const words = paths
    .map((path) => (languageOf(path)?.layout.entries.test(path) ? posix.dirname(path) : path))
    .map(stemOf);
  const namers = (await head.mentioning([...new Set(words)])).filter(
    (path) => (isCode(path) || LAUNCHER.test(path)) && !wanted.has(path) && isProgram(context, path),
  );
  for (const { path: namer, text } of await head.read(namers)) {
    for (const path of await context.testSide.importers.head.importsOf(namer)) if (wanted.has(path)) loaded.add(path);
    for (const written of await pathsWrittenIn(head, namer, text)) {
      const tail = posix.normalize(`/${written}`);
      for (const path of byName.get(posix.basename(written)) ?? []) if (`/${path}`.endsWith(tail)) loaded.add(path);
    }
  }
  return loaded;
}

/** A sentence or an address that mentions a file does not load it, and nor does a script for developers. */
async function pathsWrittenIn(sources: Sources, path: string, text: string): Promise<string[]> {
  const outline = await sources.outline(path);
  if (outline) return outline.strings.filter((string) => !/\s|:\/\//.test(string));
  const lines = text.split("\n").filter((line) => !/^\s*(#|\/\/|\*)/.test(line));
  const starting = path.endsWith("package.json")
    ? text.match(/"(main|module|browser|start|bin|exports)":\s*(\{[^}]*|.*)/g)
    : lines;
  return starting?.join("\n").match(/[\w./-]+\.\w+/g) ?? [];
}

/** Why a source file can go without altering the program, if it can. */
export async function whyDeletionIsInert(context: RepositoryContext, path: string): Promise<string | undefined> {
  const { change, testSide } = context;
  const { base, head } = change.sources;
  const importers = (await testSide.importers.base.of(path)).filter((other) => !testSide.looksLikeTest(other));
  if ((await entryFilesFor(path, base)).includes(path)) return undefined;
  // Its importers have had to change, and their edits have an account of their own.
  if (importers.length > 0) {
    const isLeft = importers.some((importer) => base.hashOf(importer) === head.hashOf(importer));
    return isLeft ? undefined : "nothing imports it any more";
  }
  if (BY_CONVENTION.test(path) || base.isExecutable(path) || languageOf(path)?.name === "java") return undefined;
  const namers = await head.read(await head.mentioning([stemOf(path)]));
  const name = posix.basename(path);
  const isNamed = namers.some(
    ({ path: other, text }) => text.includes(name) && !inertFile({ path: other, before: "", after: "" }),
  );
  return isNamed ? undefined : "it was private code that nothing used";
}
