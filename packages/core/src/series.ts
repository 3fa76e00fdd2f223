import { z } from "zod";
import type { Decision } from "./decide.ts";
import type { SeriesStanding } from "./manifest.ts";
import { OUTCOMES } from "./outcome.ts";
import { DEFAULT_POLICY } from "./policy/schema.ts";
import type { Report } from "./report.ts";

/** One write-once record of a series. */
export const seriesEntrySchema = z.object({
  id: z.string(),
  outcome: z.enum(OUTCOMES),
  /** Null when there was no readable reply, or the attempt was withdrawn. */
  score: z.number().nullable(),
  /** The score was made up for a reply that gave none, or no finite one. */
  defaulted: z.boolean(),
  next_hint: z.string(),
  plateau_rule: z.object({ window: z.int(), min_gain: z.number() }),
  /** Entries are in the order of finishing. These give the order of the attempts; the first release wrote neither. */
  accepted_at: z.iso.datetime().optional(),
  sequence: z.int().optional(),
  /** The review whose sign-off this one follows. Such an entry has no score, and is no attempt of its own. */
  follows: z.string().optional(),
  /** In a list of attempts: the reviews of this one that came before `id`, each of which was signed off. */
  signed_off: z.array(z.string()).optional(),
});
export type SeriesEntry = z.infer<typeof seriesEntrySchema>;

/** Keeps the size of a manifest the same however long a loop runs. */
const SCORES_KEPT = 1000;
/** Binary fractions make 0.42 - 0.4 a hair less than 0.02. */
const ROUNDING = 1e-9;

export function toSeriesEntry(report: Report, { outcome, review, scoreOrigin }: Decision): SeriesEntry {
  const { id, policy, task, accepted_at } = report;
  return {
    id,
    outcome,
    score: outcome === "cancelled" || task.follows !== undefined ? null : (review?.score ?? null),
    defaulted: scoreOrigin === "defaulted" || scoreOrigin === "absent",
    next_hint: review?.next_hint ?? "",
    plateau_rule: (task.policy?.review ?? policy?.review ?? DEFAULT_POLICY.review).plateau,
    accepted_at,
    ...(task.sequence !== undefined && { sequence: task.sequence }),
    ...(task.follows !== undefined && { follows: task.follows }),
  };
}

/** One entry for each attempt. It has the id and the outcome of the last review that followed its sign-offs. */
export function attemptsAmong(entries: readonly SeriesEntry[]): SeriesEntry[] {
  const attempts: SeriesEntry[] = [];
  const byReview = new Map<string, SeriesEntry>();
  for (const entry of entries) {
    const { id, outcome, follows } = entry;
    const followed = follows === undefined ? undefined : byReview.get(follows);
    const attempt = followed ?? { ...entry };
    if (followed) Object.assign(followed, { id, outcome, signed_off: [...(followed.signed_off ?? []), followed.id] });
    else attempts.push(attempt);
    byReview.set(id, attempt);
  }
  return attempts;
}

/** Where a series stands after the last of `attempts`, by that attempt's rule. */
export function standingOf(name: string, attempts: readonly SeriesEntry[]): SeriesStanding {
  const scored = attempts.flatMap(({ score, defaulted }) => (score === null ? [] : [{ score, defaulted }]));
  const { window, min_gain } = attempts.at(-1)?.plateau_rule ?? DEFAULT_POLICY.review.plateau;
  // A defaulted score takes up a place in the window, but is neither a gain nor a level to gain from.
  const [first = 0, ...later] = scored.slice(-window).flatMap(({ score, defaulted }) => (defaulted ? [] : [score]));
  const gain = Math.max(first, ...later) - first;
  return {
    name,
    attempt: attempts.filter(({ follows }) => follows === undefined).length,
    score_history: scored.slice(-SCORES_KEPT).map(({ score }) => score),
    plateau: scored.length >= window && gain < min_gain - ROUNDING,
  };
}
