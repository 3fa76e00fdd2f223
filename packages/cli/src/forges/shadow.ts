import type { ReviewSummary } from "@veto/core";
import type { Io } from "../io.ts";
import { connect } from "../reviews/fleet.ts";
import { note, printJson, printLines, table } from "../reviews/output/lines.ts";

const ANSWERS = ["passed", "needs_signoff", "rejected", "inconclusive"] as const;
type Answer = (typeof ANSWERS)[number];

/** What Veto would have said to one repository's pull requests, by the last review of each. */
interface Summary extends Record<Answer, number> {
  repository: string;
  pulls: number;
  stopped: { pull: number; answer: Answer; reasons: string[]; review: string }[];
}

export async function summarize(
  forge: string,
  only: string | undefined,
  { json }: { json?: boolean },
  io: Io,
): Promise<void> {
  const summaries = new Map<string, Summary>();
  const counted = new Set<string | undefined>();
  for await (const review of (await connect(io)).listAll({ state: "done", label: ["shadow=true", `forge=${forge}`] })) {
    const { repository = "", pull } = review.labels ?? {};
    const isWanted =
      review.submitter === `forge:${forge}` && (only ?? repository).toLowerCase() === repository.toLowerCase();
    if (!isWanted || review.outcome === "cancelled" || counted.has(review.series)) continue;
    counted.add(review.series);
    const summary = summaries.get(repository) ?? emptySummary(repository);
    summaries.set(repository, summary);
    const answer = classify(review);
    summary.pulls += 1;
    summary[answer] += 1;
    const reasons = review.reasons.map(({ code }) => code);
    if (answer !== "passed") summary.stopped.push({ pull: Number(pull), answer, reasons, review: review.id });
  }
  const all = [...summaries.values()].sort((one, other) => one.repository.localeCompare(other.repository));
  if (json) for (const summary of all) printJson(io, summary);
  else if (all.length === 0) note(io, "No pull request has been reviewed in shadow yet.");
  else print(all, io);
}

function emptySummary(repository: string): Summary {
  return { repository, pulls: 0, passed: 0, needs_signoff: 0, rejected: 0, inconclusive: 0, stopped: [] };
}

function classify({ outcome, reasons }: ReviewSummary): Answer {
  if (outcome === "passed" || outcome === "approved") return "passed";
  if (outcome === "rejected") return "rejected";
  return reasons.every(({ code }) => code === "signoff_required") ? "needs_signoff" : "inconclusive";
}

function print(all: Summary[], io: Io): void {
  const counts = all.map((one) => [
    one.repository,
    ...[one.pulls, ...ANSWERS.map((answer) => one[answer])].map(String),
  ]);
  printLines(io, table([["REPOSITORY", "PULLS", "PASSED", "SIGN-OFF", "REJECTED", "INCONCLUSIVE"], ...counts]));
  const stops = all.flatMap(({ repository, stopped }) =>
    stopped.map(({ pull, reasons, review }) => [`${repository}#${pull}`, reasons.join(", "), review]),
  );
  if (stops.length > 0) printLines(io, ["", ...table([["WOULD HAVE STOPPED", "REASONS", "REVIEW"], ...stops])]);
}
