import { DEFAULT_POLICY, type Manifest, type Policy, parseTask, type Task } from "@veto/core";
import type { Io } from "../io.ts";
import type { LocalChecker } from "../reviews/local/checker.ts";
import { note } from "../reviews/output/lines.ts";
import type { PlannedReview } from "./plan.ts";
import { type Reviewed, reviewedFrom } from "./summary.ts";
import { progressLine, skippedLine } from "./summary-text.ts";

interface Replay {
  repo: string;
  regressions: boolean;
  /** Times each step's whole run on each commit. */
  baseline: boolean;
  checker: LocalChecker;
  signal: AbortSignal;
  io: Io;
}

interface Replayed {
  commits: Reviewed[];
  skipped: string[];
  /** That of the last review. */
  policy: Policy | null;
}

/** An interruption ends it early, without the review that was under way. */
export async function reviewAll(reviews: PlannedReview[], replay: Replay): Promise<Replayed> {
  const { signal, io } = replay;
  const replayed: Replayed = { commits: [], skipped: [], policy: null };
  for (const [index, review] of reviews.entries()) {
    const place = `${index + 1} of ${reviews.length}: `;
    const result = await reviewOne(review, place, replay).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    if (!result || signal.aborted) break;
    const { commit: head, title } = review;
    if ("failed" in result) {
      replayed.skipped.push(head);
      note(io, place + skippedLine({ head, title }, result.failed));
      continue;
    }
    const reviewed = reviewedFrom(result.manifest, { head, title, plain_ms: result.plainMs ?? null });
    replayed.commits.push(reviewed);
    replayed.policy = result.manifest.policy ?? replayed.policy;
    note(io, place + progressLine(reviewed));
  }
  return replayed;
}

/** Gives the steps that fail on a regression's base in place of a review. */
async function reviewOne(
  review: PlannedReview,
  place: string,
  { repo, regressions, baseline, checker }: Replay,
): Promise<{ manifest: Manifest; plainMs: number | undefined } | { failed: string[] }> {
  const task = taskFor(repo, review);
  if (regressions) {
    const plain = await checker.runPlainly(task, "base", place);
    if (plain && plain.failed.length > 0) return plain;
    return { manifest: await checker.review(task, place), plainMs: plain?.durationMs };
  }
  // The review goes first, so that it gains nothing from the plain run.
  const manifest = await checker.review(task, place);
  const plain = baseline ? await checker.runPlainly(task, "head", place) : undefined;
  return { manifest, plainMs: plain?.durationMs };
}

function taskFor(repo: string, { base, head, policy: sections }: PlannedReview): Task {
  // History holds no reviewer's replies, so none is required.
  const policy = { ...sections, review: DEFAULT_POLICY.review };
  return parseTask({ kind: "commit", repo, base, head, policy, labels: { source: "backtest" } });
}
