import type { Change } from "../repository/change.ts";
import type { TestSide } from "./test-side.ts";

const MAX_FILES = 200;

/** The nearest use of the clock or of a random source in a test file or in what it loads, such as "Date.now in a.js". */
export async function chanceReachedBy(
  { change, testSide }: { change: Change; testSide: TestSide },
  testPath: string,
): Promise<string | undefined> {
  const reached = new Set([testPath]);
  for (const path of reached) {
    const chance = (await change.sources.head.outline(path))?.chance;
    if (chance) return `${chance} in ${path}`;
    if (reached.size < MAX_FILES) for (const next of await testSide.importers.head.importsOf(path)) reached.add(next);
  }
  return undefined;
}
