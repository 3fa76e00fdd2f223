import { branchNames, type Manifest } from "@veto/core";
import { shortRef } from "../data/format.ts";

export function branches(manifest: Manifest): { head?: string; base?: string } {
  const { labels } = manifest.task;
  // An earlier release's forge service named only the branch that the pull request is to join, in a label.
  return { base: labels?.forge && labels.branch, ...branchNames(manifest) };
}

/** A review that ended early has its head only in its task. */
export function headCommit({ task, subject }: Manifest): string | undefined {
  return subject.head ?? ("head" in task && /^[0-9a-f]{40}$/.test(task.head) ? task.head : undefined);
}

/** What a merge queue's build has between its base and its head: pull requests such as `#12`, or else commits. */
export function aheadInQueue({ task }: Manifest): string {
  const commits = (task.kind === "commit" && task.after) || [];
  const pulls = commits.length > 0 && task.labels?.after?.split(",").map((number) => `#${number}`);
  return new Intl.ListFormat("en").format(pulls || commits.map(shortRef));
}

/** Such as `commit fix-login (4f2a91c7) on main`. */
export function subjectOf(manifest: Manifest): string {
  const [{ head: branch, base }, commit, ahead] = [branches(manifest), headCommit(manifest), aheadInQueue(manifest)];
  const hash = commit && shortRef(commit);
  const head = branch && hash ? `${branch} (${hash})` : (branch ?? hash);
  return [manifest.kind, head, base && `on ${base}`, ahead && `after ${ahead}`].filter(Boolean).join(" ");
}
