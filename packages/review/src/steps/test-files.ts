import type { Step } from "@veto/core";
import { matcherOf } from "@veto/globs";
import type { RepositoryContext } from "../checks/check.ts";
import { isCode } from "../test-side/names.ts";

const DEFAULT_FILES = "test/**";
const NEVER_RUN =
  /(^|\/)(node_modules|_*(fixtures|mocks|snapshots)_*|testdata)\/|(^|\/)(conftest|__init__)\.py$|\.d\.[cm]?ts$/;
const PLAINLY_A_TEST = /\.(test|spec)\.\w+$|(^|\/)test_[^/]*\.py$|_test\.\w+$/;

/** Whether a file may hold a step's tests, by its name alone. */
export function mayBeTestFile({ change, testSide }: RepositoryContext, { files }: Step, path: string): boolean {
  const isListed = files.join() === DEFAULT_FILES ? testSide.looksLikeTest : matcherOf(files);
  return isListed(path) && !NEVER_RUN.test(path) && (isCode(path) || change.sources.head.isExecutable(path));
}

/** All such files of the change. */
export function testPathsOf(context: RepositoryContext, step: Step): string[] {
  return [...context.change.sources.head.paths].filter((path) => mayBeTestFile(context, step, path));
}

/** The same without helpers. A file in doubt stays, since one too many is noticed and one too few may not be. */
export async function testFilesOf(context: RepositoryContext, step: Step): Promise<string[]> {
  const [{ head }, importers] = [context.change.sources, context.testSide.importers.head];
  const paths = testPathsOf(context, step);
  const inDoubt = paths.filter((path) => !PLAINLY_A_TEST.test(path));
  await head.read(inDoubt);
  const helpers = new Set<string>();
  for (const path of inDoubt) {
    if ((await head.outline(path))?.tests.length === 0 && (await importers.of(path)).length > 0) helpers.add(path);
  }
  return paths.filter((path) => !helpers.has(path));
}
