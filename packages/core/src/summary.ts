import type { ReviewFilter, ReviewSummary, SeriesView, State } from "./api.ts";
import type { Manifest } from "./manifest.ts";
import { normalizeRepo } from "./repo.ts";
import type { Assignment } from "./report.ts";
import { attemptsAmong, type SeriesEntry, standingOf } from "./series.ts";
import { repoOf } from "./task.ts";

/** A list's row for a task in flight. */
export function summarizeAssignment({ id, task, submitter, accepted_at }: Assignment, state: State): ReviewSummary {
  return {
    id,
    state,
    kind: task.kind,
    submitter,
    accepted_at,
    reasons: [],
    repo: repoOf(task),
    head: "head" in task ? task.head : undefined,
    ref: "refs" in task ? task.refs?.head : undefined,
    title: task.kind === "finding" ? task.finding.title : task.labels?.title,
    series: task.series,
    labels: task.labels,
  };
}

/** A list's row for a finished review. */
export function summarizeManifest(manifest: Manifest): ReviewSummary {
  const { id, tenant, submitter, task, run, outcome, reasons, subject } = manifest;
  const row = summarizeAssignment({ id, tenant, submitter, task, accepted_at: run.accepted_at }, "done");
  const owners = new Map(reasons.map(({ code, owner }) => [code, owner]));
  return Object.assign(row, {
    finished_at: run.finished_at,
    outcome,
    reasons: [...owners].map(([code, owner]) => ({ code, owner })),
    head: subject.head ?? row.head,
    ...(row.head && subject.head && !subject.head.startsWith(row.head) && { ref: row.head }),
  });
}

export function matchesFilter(row: ReviewSummary, filter: ReviewFilter): boolean {
  const { state, reason, owner, repo, label = [], since, until, q } = filter;
  const exact = (["kind", "outcome", "series"] as const).every(
    (field) => filter[field] === undefined || filter[field] === row[field],
  );
  return (
    exact &&
    (!state || (state === "in_flight" ? row.state !== "done" : row.state === state)) &&
    (!reason || row.reasons.some(({ code }) => code === reason.toLowerCase())) &&
    (!owner || row.reasons.some((given) => given.owner === owner)) &&
    (!repo || (row.repo !== undefined && normalizeRepo(row.repo) === normalizeRepo(repo))) &&
    isBetween(row.accepted_at, since, until) &&
    isBetween(row.finished_at, filter.finished_since, filter.finished_until) &&
    [label].flat().every((wanted) => !wanted || hasLabel(row, wanted)) &&
    (!q || hasWords(row, q))
  );
}

function isBetween(time = "", since?: string, until?: string): boolean {
  return (!since || Date.parse(time) >= Date.parse(since)) && (!until || Date.parse(time) <= Date.parse(until));
}

function hasLabel({ labels = {} }: ReviewSummary, wanted: string): boolean {
  return Object.entries(labels).some(([key, value]) => wanted === key || wanted === `${key}=${value}`);
}

function hasWords({ id, title, repo, head, ref, series, labels = {} }: ReviewSummary, words: string): boolean {
  const text = [id, title, repo, head, ref, series, ...Object.values(labels)].join("\n").toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function summarizeSeries(name: string, attempts: SeriesEntry[]): SeriesView {
  const { score_history, plateau } = standingOf(name, attempts);
  const next_hint = attempts.findLast(({ score }) => score !== null)?.next_hint ?? "";
  return { name, attempts: attemptsAmong(attempts), score_history, plateau, next_hint };
}
