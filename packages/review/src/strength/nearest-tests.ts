import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { stemOf } from "../test-side/importers.ts";
import { runsIn } from "./hosts.ts";

/** The step's test files that load a file. First come those that the change edits, and those that bear the file's name. */
export async function nearestTests(context: SandboxContext, judged: JudgedStep, path: string): Promise<string[]> {
  const { base, head } = context.change.sources;
  const hasRun = runsIn(context, judged);
  const files: string[] = [];
  for (const file of await context.testSide.importers.head.testsLoading(path)) if (await hasRun(file)) files.push(file);
  const isEdited = (file: string): boolean => base.hashOf(file) !== head.hashOf(file);
  const isNamesake = (file: string): boolean =>
    stemOf(file)
      .split(/[._]?(?:test|spec)[._]?/)
      .includes(stemOf(path));
  const rankOf = (file: string): number => Number(isEdited(file)) + 2 * Number(isNamesake(file));
  return files.sort((one, other) => rankOf(other) - rankOf(one));
}
