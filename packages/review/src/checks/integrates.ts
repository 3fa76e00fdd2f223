import { type Check, Fault } from "@veto/core";
import { type Commit, isAncestor, type Mirror } from "@veto/git";
import { named, objecting, passing } from "./check.ts";

export async function checkIntegrates(mirror: Mirror, head: Commit, required: readonly Commit[]): Promise<Check> {
  const absent: string[] = [];
  for (const commit of required) {
    if (!(await isAncestor(mirror, commit, head))) absent.push(commit.hash);
  }
  if (absent.length === 0) return passing("integrates", "every named commit is an ancestor");
  if (mirror.shallow) {
    throw new Fault("commit_missing", `a shallow clone cannot show whether the change holds ${named(absent)}`);
  }
  return objecting("integrates", "integration_missing", `the change does not hold ${named(absent)}`);
}
