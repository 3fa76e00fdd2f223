import type { WARNABLE } from "./reasons.ts";

/** Every warning that is not also a reason, and what it means. It drives the types and docs/reference/reasons.md. */
export const WARNINGS = {
  score_clamped: "The reviewer's score was outside 0..1.",
  score_defaulted: "The reviewer's score was not a finite number.",
  shards_not_used:
    "The shards of a step might not have come to the same as a whole run, so it ran in one piece. The message says why.",
  bootstrap_flaky: "Bootstrap failed, and passed when it ran again.",
  tests_flaky: "A test both failed and passed on the same code. The message says on which side.",
  base_failures_tolerated: "Tests fail on the base too, and the policy excuses them.",
  canary_unusable: "No canary could be planted, or the runner does not report it on the base either.",
  base_not_compared: "The base has no complete report, so removed tests cannot be seen.",
  coverage_low_on_base: "Coverage is below a floor, but so is the base's, and the change does not lower it.",
  coverage_empty: "A coverage measure has a floor, but nothing to cover.",
  after_changes_policy: "The commits queued ahead of the change edit the policy, and the base's own was used.",
  after_shares_history: "The change shares commits with one queued ahead of it, so a squash would alter its merge.",
  several_merge_bases: "The change has several merge bases, and was compared with the one that is named.",
  submodules_not_fetched: "The named submodules were empty folders.",
  lfs_not_fetched: "The named Git LFS files were pointers.",
  failure_intermittent: "A finding's failure showed in only some of its runs.",
  series_damaged: "The series' last record cannot be read, so this attempt is left out of it.",
  cancelled: "The task was withdrawn; the message says why.",
} as const;

export type WarningCode = keyof typeof WARNINGS | (typeof WARNABLE)[number];

/** A warning as this release makes one. A manifest may hold the codes of other releases too. */
export interface KnownWarning {
  code: WarningCode;
  message: string;
}
