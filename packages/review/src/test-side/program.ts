import type { EditedFile } from "@veto/syntax";
import type { RepositoryContext } from "../checks/check.ts";
import { isAuxiliary } from "./names.ts";

/** The changed files that tests are expected to reach. A script or an example counts only if a test loads it. */
export async function programFilesOf({ change, testSide }: RepositoryContext): Promise<EditedFile[]> {
  const files: EditedFile[] = [];
  for (const changed of (await testSide.split()).code) {
    const { to } = changed;
    const isApart =
      to !== undefined && isAuxiliary(to) && (await testSide.importers.head.testsLoading(to)).length === 0;
    if (!isApart) files.push(await change.edited(changed));
  }
  return files;
}
