import { named } from "@veto/core";
import { objecting, passing, type RepositoryContext, type Seen } from "./check.ts";

export async function integrates({ change }: RepositoryContext): Promise<Seen> {
  const absent = await change.unintegrated();
  if (absent.length === 0) return passing("every named commit is an ancestor");
  return objecting("integration_missing", `the change does not contain ${named(absent)}`);
}
