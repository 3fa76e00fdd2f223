import type { EditedFile } from "@veto/syntax";
import type { RepositoryContext } from "../checks/check.ts";
import { oncePerChange } from "./once.ts";
import { triage } from "./triage.ts";

/** The changed sources that need evidence from the tests: none that is a test, waived, harmless or wholly put to a person. */
export const programFiles = oncePerChange(async (context: RepositoryContext) => {
  const files: EditedFile[] = [];
  for (const file of (await triage(context)).code) files.push(await context.change.edited(file));
  return files;
});
