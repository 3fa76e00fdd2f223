import { fullName, type TestResult } from "@veto/reports";
import { groupBy, type OutlinedTest } from "@veto/syntax";
import type { Sources } from "../repository/sources.ts";

export interface Located {
  path: string;
  /** Absent for a computed title, and for a failure outside any test. */
  declared: OutlinedTest | undefined;
}

type Declared = Located & { declared: OutlinedTest };

const wordsIn = (text: string): string[] => text.match(/\w+/g) ?? [""];

/** Whether a runner's name for a test holds this title. */
export function holdsTitle(name: string, title: string): boolean {
  const wanted = title.replace(/\s+/g, " ").trim();
  for (let at = wanted === "" ? -1 : name.indexOf(wanted); at >= 0; at = name.indexOf(wanted, at + 1)) {
    if (!/\w/.test(name.charAt(at - 1) + name.charAt(at + wanted.length))) return true;
  }
  return false;
}

/** Tells which of some files declares a test of a report: the one that the report names, or else the one with its title. */
export function locatorAmong(sources: Sources, paths: string[]): (test: TestResult) => Promise<Located | undefined> {
  const known = new Set(paths);
  /** By the file, or by "" for all of them. */
  const finders = new Map<string, Promise<(name: string) => Declared | undefined>>();
  return async (test) => {
    const named = test.file ?? (test.standIn && sources.hashOf(test.name) ? test.name : undefined);
    if (named !== undefined && !known.has(named)) return undefined;
    const finder = finders.get(named ?? "") ?? titleFinder(sources, named === undefined ? paths : [named]);
    finders.set(named ?? "", finder);
    return (await finder)(fullName(test)) ?? (named === undefined ? undefined : { path: named, declared: undefined });
  };
}

export function locate(test: TestResult, sources: Sources, paths: string[]): Promise<Located | undefined> {
  return locatorAmong(sources, paths)(test);
}

/** Finds the longest title that a name holds. Each title is filed under its rarest word. */
async function titleFinder(sources: Sources, paths: string[]): Promise<(name: string) => Declared | undefined> {
  const byTitle = new Map<string, Declared>();
  await sources.read(paths);
  for (const path of paths) {
    for (const declared of (await sources.outline(path))?.tests ?? []) {
      if (!byTitle.has(declared.title)) byTitle.set(declared.title, { path, declared });
    }
  }
  const uses = groupBy([...byTitle.keys()], wordsIn);
  const count = (word: string): number => uses.get(word)?.length ?? 0;
  const byWord = groupBy([...byTitle.values()], ({ declared }) =>
    wordsIn(declared.title)
      .sort((a, b) => count(a) - count(b))
      .slice(0, 1),
  );
  return (name) =>
    ["", ...new Set(wordsIn(name))]
      .flatMap((word) => byWord.get(word) ?? [])
      .filter(({ declared }) => holdsTitle(name, declared.title))
      .sort((a, b) => b.declared.title.length - a.declared.title.length)[0];
}
