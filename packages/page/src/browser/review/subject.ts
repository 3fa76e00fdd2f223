import type { Manifest } from "@veto/core";
import { shortRef } from "../data/format.ts";

/** What the task called a commit, unless that was its hash. */
export function branchOf({ task, subject }: Manifest, side: "head" | "base"): string | undefined {
  const ref: unknown = Reflect.get(task, side);
  if (typeof ref === "string" && !subject[side]?.startsWith(ref)) return shortRef(ref);
  // The forge service sends hashes, and labels the review with the branch that the pull request is to join.
  return side === "base" && task.labels?.forge ? task.labels.branch : undefined;
}

/** Such as `fix-login (4f2a91c7) on main`. */
export function subjectOf(manifest: Manifest): string {
  const { kind, subject } = manifest;
  const [branch, base, hash] = [
    branchOf(manifest, "head"),
    branchOf(manifest, "base"),
    subject.head && shortRef(subject.head),
  ];
  const head = branch && hash ? `${branch} (${hash})` : (branch ?? hash);
  return [kind, head, base && `on ${base}`].filter(Boolean).join(" ");
}
