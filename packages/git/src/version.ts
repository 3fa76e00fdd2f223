import { Fault } from "@veto/core";
import { git } from "./run.ts";

/** The first with `merge-tree --write-tree`. */
const LEAST = "2.38";

/** The version of the host's git. Throws a `toolchain_missing` Fault if it is too old, and GitError if there is none. */
export async function checkGitVersion(env: NodeJS.ProcessEnv): Promise<string> {
  const version = /\d+\.\d+(\.\d+)?/.exec((await git(["--version"], { env })).toString())?.[0] ?? "unknown";
  if (version.localeCompare(LEAST, "en", { numeric: true }) >= 0) return version;
  throw new Fault("toolchain_missing", `Veto needs git ${LEAST} or later, and the git on PATH is ${version}`);
}
