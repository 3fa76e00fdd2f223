import type { Rules } from "./policy/rules.ts";
import { ASKABLE, REASONS } from "./reasons.ts";
import type { Objection } from "./report.ts";

/** What an objection amounts to under a policy. Only a `question` can be answered by a sign-off. */
export type Weight = "warning" | "question" | "rejection" | "doubt";

export function weightOf({ code, item }: Objection, rules: Rules | null): Weight {
  // An edit of the policy could turn every other check off, so no policy may shrug it off.
  if (item?.kind !== "policy_changed" && rules?.warn.some((warned) => warned === code)) return "warning";
  const isAskable = code === "signoff_required" || (rules?.signoff === "ask" && ASKABLE.includes(code));
  if (item && isAskable) return "question";
  return ["change", "reviewer"].includes(REASONS[code].owner) ? "rejection" : "doubt";
}
