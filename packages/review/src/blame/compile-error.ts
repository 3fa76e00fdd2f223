import { isBuildFailure } from "@veto/reports";
import type { Run } from "@veto/workspace";
import type { Change } from "../repository/change.ts";

const SEARCHED_BYTES = 2 ** 20;
/** A program can throw these as well, such as from `eval` or a regular expression, and so by chance. */
const ALSO_THROWN = /(?:Syntax|Indentation|Tab)Error/g;

/** Whether a compiler refuses the change, and says nothing of the kind about the base. */
export async function failsToCompile(change: Change, head: Run, base: Run | undefined): Promise<boolean> {
  const textOf = (run: Run | undefined): string => run?.log.toString("utf8", 0, SEARCHED_BYTES) ?? "";
  const log = textOf(head);
  if (!isBuildFailure(log) || isBuildFailure(textOf(base))) return false;
  if (isBuildFailure(log.replace(ALSO_THROWN, ""))) return true;
  for (const path of change.paths.filter((changed) => log.includes(changed))) {
    if ((await change.sources.head.outline(path))?.isBroken) return true;
  }
  return false;
}
