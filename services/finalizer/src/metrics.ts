import { baseFlakesOf, KINDS, type Kind, type Manifest, type Outcome, REASONS } from "@veto/core";
import { counter, seconds } from "@veto/fleet";
import type { Registry } from "prom-client";

const OF_CHANGES: Outcome[] = ["approved", "passed", "rejected", "inconclusive", "cancelled"];
const OF_FINDINGS: Outcome[] = ["reproduced", "not_reproduced", "inconclusive", "cancelled"];
const outcomesOf = (kind: Kind): Outcome[] => (kind === "finding" ? OF_FINDINGS : OF_CHANGES);

/** What the metrics count of one finished review. It is small, since it may be sent from one thread to another. */
export interface Tally extends Pick<Manifest, "kind" | "outcome"> {
  reasons: [code: string, owner: string][];
  flakyTests: number;
  recordedFlakes: number;
  durationS: number;
}

export function tallyOf(manifest: Manifest): Tally {
  const { kind, outcome, reasons, tests, step_tests = {}, warnings, run } = manifest;
  const named = [tests, ...Object.values(step_tests)].reduce((sum, summary) => sum + (summary?.flaky.count ?? 0), 0);
  return {
    kind,
    outcome,
    reasons: [...new Map(reasons.map(({ code, owner }) => [code, owner]))],
    // Judged by exit code, a flaky suite has no names and counts as one.
    flakyTests: named || Number(warnings.some(({ code }) => code === "tests_flaky")),
    recordedFlakes: baseFlakesOf(manifest).length,
    durationS: Math.max(0, Date.now() - Date.parse(run.accepted_at)) / 1000,
  };
}

/** Returns the function that counts finished reviews. */
export function createReviewCounter(registry: Registry): (tallies: Tally[]) => void {
  const kinds = KINDS.map((kind) => ({ kind }));
  const outcomes = KINDS.flatMap((kind) => outcomesOf(kind).map((outcome) => ({ kind, outcome })));
  const codes = Object.entries(REASONS).map(([code, { owner }]) => ({ code, owner }));
  const reviews = counter(registry, "veto_reviews_total", "Manifests signed and stored.", outcomes);
  const reasons = counter(registry, "veto_reasons_total", "Reviews that gave a reason.", codes);
  const flaky = counter(registry, "veto_flaky_tests_total", "Tests that failed, and passed on a retry.");
  const recorded = counter(registry, "veto_flaky_tests_recorded_total", "Tests that were seen to flake on a base.");
  const duration = seconds(registry, "veto_review_duration_seconds", "Time from acceptance to the manifest.", kinds);

  return (tallies) => {
    for (const { kind, outcome, ...tally } of tallies) {
      reviews.inc({ kind, outcome });
      for (const [code, owner] of tally.reasons) reasons.inc({ code, owner });
      flaky.inc(tally.flakyTests);
      recorded.inc(tally.recordedFlakes);
      duration.observe({ kind }, tally.durationS);
    }
  };
}
