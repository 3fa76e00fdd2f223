import type { Outcome, Owner, Stats } from "@veto/core";
import type { Series } from "../charts/marks.tsx";
import { sum } from "../data/format.ts";
import { listLink } from "../data/route.ts";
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

export function byOutcome({ buckets }: Stats): Series[] {
  return OUTCOME_ORDER.map((outcome) => ({
    name: OUTCOME_WORDS[outcome].label,
    tone: outcome,
    values: buckets.map(({ outcomes }) => outcomes[outcome] ?? 0),
    link: listLink({ outcome }),
  })).filter((series) => totalOf(series) > 0);
}

/** All four owners, since a zero beside "Environment" is news too. */
export function byOwner({ buckets }: Stats): Series[] {
  return OWNER_ORDER.map((owner) => ({
    name: OWNER_WORDS[owner],
    tone: owner,
    values: buckets.map(({ reasons }) =>
      sum(Object.entries(reasons).map(([code, times]) => (reasonInfo(code)?.owner === owner ? times : 0))),
    ),
    link: listLink({ owner }),
  }));
}

/** The most frequent first. */
export function byReason({ buckets }: Stats): Series[] {
  const codes = [...new Set(buckets.flatMap(({ reasons }) => Object.keys(reasons)))].sort();
  return codes
    .map((code) => ({
      name: code,
      tone: reasonInfo(code)?.owner ?? "cancelled",
      values: buckets.map(({ reasons }) => reasons[code] ?? 0),
      link: listLink({ reason: code }),
    }))
    .filter((series) => totalOf(series) > 0)
    .sort((a, b) => totalOf(b) - totalOf(a));
}
