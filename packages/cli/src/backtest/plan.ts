import { InputError, POLICY_FILE, type PolicySections, parsePolicyFile } from "@veto/core";
import { type Project, policyText, propose } from "@veto/propose";
import { lastCommits, type PastCommit } from "./history.ts";

export interface PlannedReview extends PastCommit {
  /** With no policy, the review reads the one that its base has. */
  policy: PolicySections | undefined;
}

export interface Plan {
  reviews: PlannedReview[];
  /** Completes "Reviewing 50 commits under …". */
  origin: string;
}

/** The given policy for every commit. Without one, each parent's own, or else the head's, or else what init proposes. */
export async function planFor(
  project: Project,
  count: number,
  given: PolicySections | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Plan> {
  const commits = await lastCommits(project, count);
  if (commits.length === 0)
    throw new InputError("there is nothing to review: each of those commits is empty or has no parent");
  if (given) return { reviews: commits.map((commit) => ({ ...commit, policy: given })), origin: "the given policy" };

  const bare = new Set<PastCommit>();
  for (const commit of commits) {
    if ((await project.git("ls-tree", "--full-tree", commit.base, "--", POLICY_FILE)) === "") bare.add(commit);
  }
  const own = `the ${POLICY_FILE} of each one's parent`;
  if (bare.size === 0) return { reviews: commits.map((commit) => ({ ...commit, policy: undefined })), origin: own };

  const atHead = project.paths.has(POLICY_FILE);
  const text = atHead ? await project.read(POLICY_FILE) : policyText(await propose(project, env));
  const policy = parsePolicyFile(Buffer.from(text));
  const other = atHead
    ? `the ${POLICY_FILE} of ${project.commit.slice(0, 7)}`
    : "the policy that `veto init` proposes (--policy tries a file that is not committed)";
  return {
    reviews: commits.map((commit) => ({ ...commit, policy: bare.has(commit) ? policy : undefined })),
    origin: bare.size === commits.length ? other : `${own} or, where there is none, ${other}`,
  };
}
