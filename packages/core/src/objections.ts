import { asksForSignoff, type Policy } from "./policy.ts";
import { ASKABLE, REASONS } from "./reasons.ts";
import type { Objection } from "./report.ts";

/** What an objection amounts to under a policy. Only a `question` can be answered by a sign-off. */
export type Weight = "warning" | "question" | "rejection" | "doubt";

export function weightOf({ code, item }: Objection, policy: Policy | null): Weight {
  if (policy?.warn.some((warned) => warned === code)) return "warning";
  const isAskable = code === "signoff_required" || (policy && asksForSignoff(policy) && ASKABLE.includes(code));
  if (item && isAskable) return "question";
  return ["change", "reviewer"].includes(REASONS[code].owner) ? "rejection" : "doubt";
}
