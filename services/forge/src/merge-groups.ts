import { digestOf } from "@veto/core";
import type { Context } from "./context.ts";
import { statusOfRun } from "./pulls/publish.ts";
import { isDueAgain, newRun, runAgain } from "./run.ts";
import { targetOf } from "./target.ts";

/** Reviews each commit of GitHub's own merge queue as its last pull request, on top of those before it. */
export async function readMergeGroups(context: Context): Promise<void> {
  const { repo, state } = context;
  const groups = (await repo.mergeGroups?.()) ?? [];
  for (const head of state.groups.keys()) if (!groups.some((group) => group.head === head)) state.groups.delete(head);
  for (const { head, branch, number } of groups.filter((group) => !state.groups.has(group.head))) {
    const [target, { parents }] = await Promise.all([targetOf(context, branch), repo.commit(head)]);
    if (!target) continue;
    const after = parents.slice(0, 1).filter((parent) => parent !== target.base);
    state.groups.set(head, { number, run: newRun({ ...target, head, after, reply: state.pulls.get(number)?.reply }) });
  }
}

/** GitHub takes a pull request out of its queue on any status but pending and success, so a fault stays pending. */
export async function answerMergeGroups(context: Context): Promise<void> {
  for (const [head, group] of context.state.groups) {
    if (isDueAgain(group.run, Date.now())) group.run = runAgain(group.run);
    const { run } = group;
    const digest = digestOf({ id: run.id, kind: run.result?.kind });
    if (group.status === digest || run.result?.kind === "fault") continue;
    await context.save();
    await context.repo.setStatus(head, await statusOfRun(context, run));
    group.status = digest;
  }
}
