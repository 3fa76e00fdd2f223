import { clipped, parseReply } from "@veto/core";
import { isSameLogin, type Pull, type PullReview } from "./contract.ts";

const NAMES_A_VERDICT = /["']pass["']\s*:|[{,]\s*pass\s*:/;

/** The reviewer's last word on the pull request's present head, as a task's `review`. Nobody reviews their own change. */
export function replyOf(reviews: PullReview[], reviewer: string, { head, author }: Pull): string | undefined {
  if (isSameLogin(reviewer, author)) return undefined;
  const review = reviews
    .filter((one) => isSameLogin(one.author, reviewer) && one.head === head)
    .findLast(({ stance, body }) => stance !== "comments" || NAMES_A_VERDICT.test(body));
  if (!review) return undefined;
  const { stance, body } = review;
  if (stance !== "rejects") return NAMES_A_VERDICT.test(body) ? body : JSON.stringify({ pass: true });
  // A request for changes rejects whatever its text says.
  const written = parseReply(body);
  if ("verdict" in written && !written.verdict.pass) return body;
  return JSON.stringify({ pass: false, reasons: [clipped(body, 2000) || "changes were requested"] });
}
