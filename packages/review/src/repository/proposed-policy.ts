import { Fault, InputError, POLICY_FILE } from "@veto/core";
import type { Commit, Mirror } from "@veto/git";
import { LRUCache } from "lru-cache";

/** By commit, whose hash decides all that is read. */
const known = new LRUCache<string, Buffer>({ max: 64 });

/** The policy file that `veto init` would write for a commit, with no trial. Throws a `policy_invalid` Fault. */
export async function proposePolicyFile(mirror: Mirror, { hash }: Commit, env: NodeJS.ProcessEnv): Promise<Buffer> {
  const earlier = known.get(hash);
  if (earlier) return earlier;
  const { policyText, propose, readProject } = await import("@veto/propose");
  const git = async (...args: string[]): Promise<string> => new TextDecoder().decode(await mirror.git(args));
  try {
    const project = await readProject({ root: mirror.folder, commit: hash, git });
    const file = Buffer.from(policyText(await propose(project, env)));
    known.set(hash, file);
    return file;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new Fault("policy_invalid", `the base has no ${POLICY_FILE}, and none can be proposed: ${error.message}`);
  }
}
