import { type Manifest, parsePolicyFile, parseTask } from "@veto/core";
import { type Project, type Proposal, policyText } from "@veto/propose";
import type { LocalChecker } from "../reviews/local/checker.ts";
import { trialTask } from "../reviews/tasks/checkout.ts";

export interface Trial {
  /** The offered steps that passed are now among its steps, and its toolchain holds if this machine has it. */
  proposal: Proposal;
  /** Its review. */
  manifest: Manifest;
  /** Which of the versions that the project names this machine lacks. */
  lackedTool: string | undefined;
}

/** Reviews the project's commit under the proposal, with each offered step that passes there. */
export async function tryProposal(given: Proposal, project: Project, checker: LocalChecker): Promise<Trial> {
  const review = (tried: Proposal): Promise<Manifest> => {
    // A result of an earlier run would prove nothing about this machine today.
    const policy = { ...parsePolicyFile(Buffer.from(policyText(tried))), reuse: false };
    const task = { ...trialTask(project.root), base: project.commit, policy };
    return checker.review(parseTask(task));
  };
  const offered = Object.keys(given.offered ?? {});
  const strict = await review(adopting({ ...given, hasToolchain: true }, offered));
  const lackedTool = strict.reasons.find(({ code }) => code === "toolchain_missing")?.message;
  const proposal = { ...given, hasToolchain: lackedTool === undefined };
  const first = lackedTool ? await review(adopting(proposal, offered)) : strict;
  const statusOf = (check: string): string | undefined => first.checks.find(({ name }) => name === check)?.status;
  if (proposal.bootstrap && statusOf("bootstrap") !== "pass") return { proposal, manifest: first, lackedTool };

  const passed = offered.filter((name) => statusOf(name) === "pass");
  const kept = adopting(proposal, passed);
  return { proposal: kept, manifest: passed.length < offered.length ? await review(kept) : first, lackedTool };
}

function adopting({ steps, offered = {}, ...rest }: Proposal, names: string[]): Proposal {
  const those = (isAdopted: boolean): Proposal["steps"] =>
    Object.fromEntries(Object.entries(offered).filter(([name]) => names.includes(name) === isAdopted));
  return { ...rest, steps: { ...steps, ...those(true) }, offered: those(false) };
}
