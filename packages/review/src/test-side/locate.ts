import { fullName, type TestResult } from "@veto/reports";
import type { OutlinedTest } from "@veto/syntax";
import type { Sources } from "../repository/sources.ts";

export interface Located {
  path: string;
  /** Absent for a computed title, and for a failure outside any test. */
  declared: OutlinedTest | undefined;
}

/** Whether a runner's name for a test holds this title. */
export function holdsTitle(name: string, title: string): boolean {
  const wanted = title.replace(/\s+/g, " ").trim();
  for (let at = wanted === "" ? -1 : name.indexOf(wanted); at >= 0; at = name.indexOf(wanted, at + 1)) {
    if (!/\w/.test(name.charAt(at - 1) + name.charAt(at + wanted.length))) return true;
  }
  return false;
}

/** Which of these files declares a test of a report: the one that the report names, or else the one with its title. */
export async function locate(test: TestResult, sources: Sources, paths: string[]): Promise<Located | undefined> {
  const named = test.file ?? (test.standIn && sources.hashOf(test.name) ? test.name : undefined);
  let best: Located | undefined;
  for (const path of named === undefined ? paths : paths.filter((other) => other === named)) {
    if (path === named) best = { path, declared: undefined };
    for (const declared of (await sources.outline(path))?.tests ?? []) {
      const isCloser = declared.title.length > (best?.declared?.title.length ?? 0);
      if (isCloser && holdsTitle(fullName(test), declared.title)) best = { path, declared };
    }
  }
  return best;
}
