import type { Hint } from "@veto/forge";

/** What may have changed since the last pass. */
export interface Changes {
  /** Compare everything with the forge and the store. */
  poll: boolean;
  branches: boolean;
  mergeGroups: boolean;
  pulls: Set<number>;
  /** Commits that have a new status. */
  heads: Set<string>;
  finished: Set<string>;
  /** The pull requests that someone has asked to have reviewed again, and the ids that they were promised. */
  requests: Map<number, { id: string; follows: string | undefined }>;
}

export function noChanges(): Changes {
  const sets = { pulls: new Set<number>(), heads: new Set<string>(), finished: new Set<string>() };
  return { poll: false, branches: false, mergeGroups: false, ...sets, requests: new Map() };
}

/** With no hint, any number of them may have been missed. */
export function noteHint(changes: Changes, hint: (Hint & { reviewAs?: string; follows?: string }) | undefined): void {
  if (!hint) {
    changes.poll = true;
    return;
  }
  const { pull, head, mergeGroup, reviewAs, follows } = hint;
  if (pull !== undefined) changes.pulls.add(pull);
  if (pull !== undefined && reviewAs) changes.requests.set(pull, { id: reviewAs, follows });
  if (head) changes.heads.add(head);
  if (mergeGroup) changes.mergeGroups = true;
  if (pull === undefined && !head) changes.branches = true;
}
