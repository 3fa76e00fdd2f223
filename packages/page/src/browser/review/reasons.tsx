import type { Manifest } from "@veto/core";
import type { VNode } from "preact";
import { listLink } from "../data/route.ts";
import { reasonInfo } from "../data/words.ts";
import { OwnerBadge } from "../parts/badges.tsx";
import { Card } from "../parts/card.tsx";
import { aheadInQueue } from "./subject.ts";

export function Reasons({ manifest }: { manifest: Manifest }): VNode {
  const { reasons: all, warnings, signoff } = manifest;
  const reasons = signoff?.needed.length ? all.filter(({ code }) => code !== "signoff_required") : all;
  return (
    <>
      {reasons.length > 0 && (
        <Card title="Reasons">
          <ul class="items">
            {reasons.map(({ code, owner, message, step, excerpt }, index) => (
              <li key={index}>
                <h3>
                  <a href={listLink({ reason: code })}>
                    <code>{code}</code>
                  </a>
                  <OwnerBadge owner={owner} />
                  {step && <span class="quiet">in the step {step}</span>}
                </h3>
                <p class="verbatim">{message}</p>
                {excerpt && <pre>{excerpt}</pre>}
                <Advice text={adviceFor(code, aheadInQueue(manifest))} />
              </li>
            ))}
          </ul>
        </Card>
      )}
      {warnings.length > 0 && (
        <Card title="Warnings" aside="these did not decide the outcome">
          <ul class="items">
            {warnings.map(({ code, message }, index) => (
              <li key={index}>
                <h3>
                  <code>{code}</code>
                </h3>
                <p class="verbatim">{message}</p>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

/** The base of a queue's build is the branch together with all that is ahead. */
function adviceFor(code: string, ahead: string): string | undefined {
  if (code !== "base_broken" || !ahead) return reasonInfo(code)?.advice;
  return `Here the base includes ${ahead}. The queue takes out what fails, and then tests this change again.`;
}

/** The catalogue puts commands between backticks. */
function Advice({ text }: { text: string | undefined }): VNode | null {
  if (text === undefined) return null;
  return (
    <p class="advice">
      <strong>What to do</strong> {text.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}
    </p>
  );
}

/** A manifest has 0.5 in place of a score that is no number, and 0 in place of none. */
function hasScore({ review, warnings, task }: Manifest): boolean {
  if (warnings.some(({ code }) => code === "score_defaulted")) return false;
  if (review?.score !== 0) return true;
  return typeof task.review === "string" ? /\bscore["']?\s*:/.test(task.review) : task.review?.score !== undefined;
}

export function Reply({ manifest }: { manifest: Manifest }): VNode | null {
  const { review } = manifest;
  if (!review) return null;
  return (
    <Card title="Reviewer" aside={hasScore(manifest) ? `score ${review.score.toLocaleString("en")}` : "no score"}>
      <p>
        <span class="badge" data-tone={review.pass ? "approved" : "rejected"}>
          {review.pass ? "Approves" : "Rejects"}
        </span>
      </p>
      {review.reasons.map((reason, index) => (
        <p key={index} class="verbatim">
          {reason}
        </p>
      ))}
      {review.next_hint && (
        <p class="advice verbatim">
          <strong>Next</strong> {review.next_hint}
        </p>
      )}
    </Card>
  );
}
