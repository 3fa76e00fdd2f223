import type { Outcome, Owner, Stats } from "@veto/core";
import type { Series } from "../charts/marks.tsx";
import { sum } from "../data/format.ts";
import { type Filter, listLink } from "../data/route.ts";
import { OUTCOME_WORDS, OWNER_WORDS, reasonInfo } from "../data/words.ts";

/** From the axis up. */
const OUTCOME_ORDER: Outcome[] = [
  "approved",
  "passed",
  "not_reproduced",
  "rejected",
  "reproduced",
  "inconclusive",
  "cancelled",
];
const OWNER_ORDER: Owner[] = ["change", "reviewer", "repository", "environment"];

export const totalOf = ({ values }: Series): number => sum(values);

/** The list of the reviews that the window counts, or that one of its buckets does. */
export function linkTo({ buckets, bucket_s }: Stats, filter: Filter, bucket?: number): string {
  const finished_since = buckets[bucket ?? 0]?.start ?? "";
  if (bucket === undefined) return listLink({ ...filter, finished_since });
  const finished_until = new Date(Date.parse(finished_since) + bucket_s * 1000 - 1).toISOString();
  return listLink({ ...filter, finished_since, finished_until });
}

export function byOutcome(stats: Stats): Series[] {
  const { buckets } = stats;
  return OUTCOME_ORDER.map((outcome) => ({
    name: OUTCOME_WORDS[outcome].label,
    tone: outcome,
    values: buckets.map(({ outcomes }) => outcomes[outcome] ?? 0),
    link: (bucket?: number) => linkTo(stats, { outcome }, bucket),
  })).filter((series) => totalOf(series) > 0);
}

/** All four owners, since a zero beside "Environment" is news too. */
export function byOwner(stats: Stats): Series[] {
  const { buckets } = stats;
  return OWNER_ORDER.map((owner) => ({
    name: OWNER_WORDS[owner],
    tone: owner,
    values: buckets.map(({ reasons }) =>
      sum(Object.entries(reasons).map(([code, times]) => (reasonInfo(code)?.owner === owner ? times : 0))),
    ),
    link: (bucket?: number) => linkTo(stats, { owner }, bucket),
  }));
}

/** The most frequent first. */
export function byReason(stats: Stats): Series[] {
  const { buckets } = stats;
  const codes = [...new Set(buckets.flatMap(({ reasons }) => Object.keys(reasons)))].sort();
  return codes
    .map((code) => ({
      name: code,
      tone: reasonInfo(code)?.owner ?? "cancelled",
      values: buckets.map(({ reasons }) => reasons[code] ?? 0),
      link: (bucket?: number) => linkTo(stats, { reason: code }, bucket),
    }))
    .filter((series) => totalOf(series) > 0)
    .sort((a, b) => totalOf(b) - totalOf(a));
}
