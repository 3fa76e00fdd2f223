import type { Context } from "./context.ts";
import { readStatus } from "./pulls/status.ts";
import { hasFailed, isDueAgain, newRun, runAgain } from "./run.ts";
import { findTarget } from "./target.ts";

/** Reviews each commit of GitHub's own merge queue as its last pull request, on top of those before it. */
export async function readMergeGroups(context: Context): Promise<void> {
  const { repo, state } = context;
  const groups = (await repo.mergeGroups?.()) ?? [];
  for (const head of state.groups.keys()) if (!groups.some((group) => group.head === head)) state.groups.delete(head);
  for (const { head, base, branch, number } of groups.filter((group) => !state.groups.has(group.head))) {
    const target = await findTarget(context, branch);
    if (!target) continue;
    // Under the rebase method the commit's parent is the pull request's own, so the base comes from the group's name.
    const after = base === target.base ? [] : [base];
    state.groups.set(head, { number, run: newRun({ ...target, head, after, reply: state.pulls.get(number)?.reply }) });
  }
}

/** GitHub takes a pull request out of its queue on any status but pending and success, so a fault stays pending. */
export async function answerMergeGroups(context: Context): Promise<void> {
  for (const [head, group] of context.state.groups) {
    if (group.run.result?.kind === "fault" && isDueAgain(group.run, Date.now())) group.run = runAgain(group.run);
    const { run } = group;
    const kind = run.result?.kind ?? "pending";
    if (group.status === kind || run.isShadow || (kind === "fault" && !hasFailed(run))) continue;
    const status = await readStatus(context, run);
    // Nobody can sign off a group, so a question must not hold GitHub's queue.
    const state = kind === "stopped" ? "error" : status.state;
    await context.save();
    await context.repo.setStatus(head, { ...status, state });
    group.status = kind;
  }
}
