import { accountLine } from "@veto/core";
import { counted, oneLine, table } from "../reviews/output/lines.ts";
import type { Answer, Reviewed, Summary } from "./summary.ts";

const ANSWERS: Record<Answer, string> = {
  passed: "passed unread",
  signoff: "needs sign-off",
  rejected: "rejected",
  inconclusive: "not judged",
};

const indented = (line: string): string => `  ${line}`;
const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? ["", title, ...lines.map(indented)] : [];

export function progressLine({ head, answer, title }: Reviewed): string {
  return `${head.slice(0, 7)}  ${ANSWERS[answer].padEnd(14)}  ${oneLine(title, 60)}`;
}

export function skippedLine({ head, title }: Pick<Reviewed, "head" | "title">, failed: string[]): string {
  return `${head.slice(0, 7)}  ${"skipped".padEnd(14)}  ${oneLine(title, 60)} (on the base, ${failed.join(", ")} failed)`;
}

export function summaryText(summary: Summary, advice: string[], regressions: boolean): string[] {
  const { commits, lines, cost, by_reason, by_item, test_runs, test_runs_by_label } = summary;
  const share = (count: number): string => `${Math.round((100 * count) / Math.max(1, commits.length))}%`;
  const counts = (tally: Record<string, number>): string[] =>
    table(Object.entries(tally).map(([name, count]) => [name, counted(count, "commit")]));
  const labels = Object.entries(test_runs_by_label).map(([label, count]) => `${label} ${count}`);
  const seconds = Math.round(commits.reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000);
  return [
    ...heading(summary, regressions),
    ...table(
      Object.entries(ANSWERS).map(([answer, words]) => [
        words,
        String(summary[answer as Answer]),
        share(summary[answer as Answer]),
      ]),
    ).map(indented),
    ...section("Changed lines", Object.values(lines).some(Boolean) ? [accountLine({ lines, files: [] })] : []),
    ...section("Reasons", counts(by_reason)),
    ...section("Sign-off items", counts(by_item)),
    ...(regressions
      ? section("Regressions that passed", commits.filter(({ answer }) => answer === "passed").flatMap(commitLines))
      : []),
    ...section("Commits that did not pass", commits.filter(({ answer }) => answer !== "passed").flatMap(commitLines)),
    ...section("Cost", [
      `${counted(test_runs, "test run")} in ${seconds} s${labels.length > 0 ? ` (${labels.join(", ")})` : ""}`,
      `The median review took ${summary.median_test_runs}, and the worst took ${summary.worst_test_runs}.`,
      ...comparison(cost),
    ]),
    ...section("Advice", advice),
  ];
}

function heading({ commits, planned, skipped, signoff, rejected }: Summary, regressions: boolean): string[] {
  const done = commits.length + skipped.length;
  const interrupted = done < planned ? [`Stopped after ${done} of ${planned} commits.`] : [];
  if (!regressions) return done < planned ? interrupted : [`Reviewed ${counted(planned, "commit")}.`];
  return [
    ...interrupted,
    `Veto stops ${signoff + rejected} of ${counted(commits.length, "undone commit")}.`,
    ...(skipped.length > 0 ? [`Skipped ${counted(skipped.length, "commit")} whose base is red.`] : []),
  ];
}

function comparison({ review_ms, install_ms, plain_ms }: Summary["cost"]): string[] {
  if (!plain_ms) return [];
  const ratio = ((review_ms - install_ms) / plain_ms).toFixed(2);
  return [`Installs aside, the reviews took ${ratio} times as long as running each step once for each commit.`];
}

function commitLines(commit: Reviewed): string[] {
  const reasons = commit.reasons.slice(0, 3).map(({ code, message }) => `${oneLine(code)}: ${oneLine(message, 120)}`);
  return [progressLine(commit), ...[...reasons, `veto show --local ${commit.id}`].map((line) => `         ${line}`)];
}
