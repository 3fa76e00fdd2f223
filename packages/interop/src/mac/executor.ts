import { join } from "node:path";
import { isObject, type JsonObject } from "../python/json.ts";
import { readJsonFile } from "./files.ts";
import { isTruthy, textOf } from "./values.ts";

/** What the executor says that it did. With no `head`, its work was not in a repository. */
export interface ExecutorClaim {
  repo: JsonObject;
  head: string;
  /** Why the evidence cannot be read, if it cannot. */
  error?: string;
}

export async function readExecutorClaim(workspace: string): Promise<ExecutorClaim> {
  const path = join(workspace, "executor-evidence.json");
  const reading = await readJsonFile(path);
  if (!reading.object) return { repo: {}, head: "", error: reading.error };
  let repo = reading.object;
  for (const key of ["metadata", "verification", "repo"]) {
    const inner = isTruthy(repo[key]) ? repo[key] : {};
    // Taking this for work with no repository would approve it with no checks.
    if (!isObject(inner)) return { repo: {}, head: "", error: `in ${path}, ${key} is not an object` };
    repo = inner;
  }
  return { repo, head: textOf(repo.head_sha) };
}
