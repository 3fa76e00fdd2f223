import { clipped, parseReply } from "@veto/core";
import { isSameLogin, type PullReview } from "./contract.ts";

const NAMES_A_VERDICT = /["']pass["']\s*:|[{,]\s*pass\s*:/;
/** Code such as a jest matcher's `{ pass: true }` leaves the quotes out. */
const NAMES_A_JSON_VERDICT = /"pass"\s*:/;
const IS_ONE_OBJECT = /^\s*(?:```\w*\s*)?\{[^`]*\}\s*(?:```\s*)?$/;

/** Where the reviewer stands on a pull request. */
export interface Standing {
  /** The task's `review`. */
  reply: string | undefined;
  /** The rejection that stands. The caller keeps it, since others can dismiss or delete a review on the forge. */
  rejection: PullReview | undefined;
}

/**
 * A rejection stands, through every push, until the reviewer approves. An approval counts only for `heads`: the present
 * head, and those that Veto itself turned into it.
 */
export function readStanding(
  reviews: PullReview[],
  reviewer: string,
  { heads, kept }: { heads: string[]; kept: PullReview | undefined },
): Standing {
  const own = [...reviews.filter(({ id }) => id !== kept?.id), ...(kept ? [kept] : [])]
    .filter(({ author }) => isSameLogin(author, reviewer))
    .sort((one, other) => one.id - other.id);
  let last: { review: PullReview; reply: string; rejects: boolean } | undefined;
  for (const review of own) {
    const reply = replyIn(review);
    if (reply === undefined) continue;
    const read = parseReply(reply);
    const verdict = "verdict" in read ? read.verdict : undefined;
    const rejects = verdict?.pass === false;
    const lifts = verdict?.pass === true && last && liftsRejection(review, last.review);
    // A request for changes is not replaced by a comment, which a comment could then lift.
    const renews = rejects && (review.stance === "rejects" || last?.review.stance !== "rejects");
    if (!last?.rejects || lifts || renews) last = { review, reply, rejects };
  }
  if (last?.rejects) return { reply: last.reply, rejection: last.review };
  return { reply: last && heads.includes(last.review.head) ? last.reply : undefined, rejection: undefined };
}

/** A reviewer that only ever comments lifts its own verdict with a comment that is a verdict and nothing else. */
function liftsRejection({ stance, body }: PullReview, rejection: PullReview): boolean {
  return stance === "approves" || (rejection.stance !== "rejects" && IS_ONE_OBJECT.test(body));
}

/** Undefined for small talk. */
function replyIn({ stance, body, mayBeEdited }: PullReview): string | undefined {
  const written = parseReply(body);
  const saysNo = NAMES_A_VERDICT.test(body) && "verdict" in written && !written.verdict.pass;
  if (saysNo) return body;
  // A request for changes rejects whatever its text says.
  if (stance === "rejects") {
    return JSON.stringify({ pass: false, reasons: [clipped(body, 2000) || "changes were requested"] });
  }
  if (stance === "approves") return NAMES_A_VERDICT.test(body) ? body : JSON.stringify({ pass: true });
  return !mayBeEdited && (NAMES_A_JSON_VERDICT.test(body) || (NAMES_A_VERDICT.test(body) && IS_ONE_OBJECT.test(body)))
    ? body
    : undefined;
}
