import { foldersAbove } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { stemOf } from "../test-side/importers.ts";
import { testsRunBy } from "./hosts.ts";

/** The step's test files that load a file. First come those that the change edits, and those that bear the file's name. */
export async function nearestTests(context: SandboxContext, judged: JudgedStep, path: string): Promise<string[]> {
  const { base, head } = context.change.sources;
  const files = await testsRunBy(context, judged, await context.testSide.importers.head.testsLoading(path));
  const isEdited = (file: string): boolean => base.hashOf(file) !== head.hashOf(file);
  const isNamesake = (file: string): boolean =>
    stemOf(file)
      .split(/[._]?(?:test|spec)[._]?/)
      .includes(stemOf(path));
  const rankOf = (file: string): number => Number(isEdited(file)) + 2 * Number(isNamesake(file));
  return files.sort((one, other) => rankOf(other) - rankOf(one));
}

/** Those in the innermost folder above the file that has any. Another package's tests would need a build of this one. */
export function besideIt(path: string, tests: string[]): string[] {
  const within = [...foldersAbove(path)].map((folder) => tests.filter((test) => test.startsWith(`${folder}/`)));
  return within.find((some) => some.length > 0) ?? tests;
}
