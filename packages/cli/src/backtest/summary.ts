import { type Account, EXIT_CODES, type Manifest, type Reason, type SignoffItem } from "@veto/core";

export type Answer = "passed" | "signoff" | "rejected" | "inconclusive";

/** What a backtest keeps of one review. */
export interface Reviewed {
  head: string;
  title: string;
  id: string;
  outcome: Manifest["outcome"];
  answer: Answer;
  reasons: Reason[];
  items: Pick<SignoffItem, "kind" | "name" | "file">[];
  /** The tests that flaked. */
  flaky: string[];
  /** By the label of the run, such as `tests`, `contract` or `mutant`. */
  runs: Record<string, number>;
  test_runs: number;
  bootstraps: number;
  duration_ms: number;
  /** The part of `duration_ms` that bootstrap took. */
  install_ms: number;
  /** How long each step took, run whole once. Null if that was not measured. */
  plain_ms: number | null;
  lines: Account["lines"];
}

export interface Summary extends Record<Answer, number> {
  commits: Reviewed[];
  /** How many commits were to be reviewed. It exceeds those in `commits` and `skipped` after an interruption. */
  planned: number;
  /** With --regressions, the commits whose sources do not pass their parent's tests. */
  skipped: string[];
  lines: Account["lines"];
  /** Over the commits whose plain run was measured, or else over all. */
  cost: { review_ms: number; install_ms: number; plain_ms: number | null };
  /** How many commits had each reason, and each kind of sign-off item. */
  by_reason: Record<string, number>;
  by_item: Record<string, number>;
  test_runs: number;
  test_runs_by_label: Record<string, number>;
  median_test_runs: number;
  worst_test_runs: number;
}

const NO_LINES = { tested: 0, inert: 0, asked: 0, waived: 0 };

export function reviewedFrom(manifest: Manifest, commit: Pick<Reviewed, "head" | "title" | "plain_ms">): Reviewed {
  const { id, outcome, reasons, policy, run } = manifest;
  const { commands = [] } = run;
  const installs = commands.filter(({ step }) => step === "bootstrap");
  // A step with a report is a further suite, and every other label is that of a run of tests.
  const chores = Object.entries(policy?.steps ?? {}).flatMap(([name, { report }]) => (report ? [] : [name]));
  const runs = commands.map(({ step }) => step).filter((label) => label !== "bootstrap" && !chores.includes(label));
  const results = [manifest.tests, ...Object.values(manifest.step_tests ?? {})];
  return {
    ...commit,
    id,
    outcome,
    answer: answerOf(manifest),
    reasons,
    items: (manifest.signoff?.needed ?? []).map(({ kind, name, file }) => ({ kind, name, file })),
    flaky: results.flatMap((tests) => tests?.flaky.first.map(({ name }) => name) ?? []),
    runs: tally(runs),
    test_runs: runs.length,
    bootstraps: installs.length,
    duration_ms: Date.parse(run.finished_at) - Date.parse(run.started_at),
    install_ms: sum(installs.map(({ duration_ms }) => duration_ms)),
    lines: manifest.account?.lines ?? NO_LINES,
  };
}

function answerOf({ outcome, reasons }: Manifest): Answer {
  if (EXIT_CODES[outcome] === 0) return "passed";
  if (outcome === "rejected") return "rejected";
  return reasons.length > 0 && reasons.every(({ code }) => code === "signoff_required") ? "signoff" : "inconclusive";
}

export function summarize(commits: Reviewed[], planned: number, skipped: string[]): Summary {
  const count = (wanted: Answer): number => commits.filter(({ answer }) => answer === wanted).length;
  const costs = commits.map(({ test_runs }) => test_runs).sort((a, b) => a - b);
  const middle = (costs.length - 1) / 2;
  const linesThatAre = (status: keyof Account["lines"]): number => sum(commits.map(({ lines }) => lines[status]));
  return {
    commits,
    planned,
    skipped,
    passed: count("passed"),
    signoff: count("signoff"),
    rejected: count("rejected"),
    inconclusive: count("inconclusive"),
    by_reason: commitsWith(commits, ({ reasons }) => reasons.map(({ code }) => code)),
    by_item: commitsWith(commits, ({ items }) => items.map(({ kind }) => kind)),
    lines: {
      tested: linesThatAre("tested"),
      inert: linesThatAre("inert"),
      asked: linesThatAre("asked"),
      waived: linesThatAre("waived"),
    },
    cost: addUpCost(commits),
    test_runs: sum(costs),
    test_runs_by_label: tally(
      commits.flatMap(({ runs }) => Object.entries(runs).flatMap(([label, times]) => Array<string>(times).fill(label))),
    ),
    median_test_runs: ((costs[Math.floor(middle)] ?? 0) + (costs[Math.ceil(middle)] ?? 0)) / 2,
    worst_test_runs: costs.at(-1) ?? 0,
  };
}

function addUpCost(commits: Reviewed[]): Summary["cost"] {
  const measured = commits.filter(({ plain_ms }) => plain_ms !== null);
  const counted = measured.length > 0 ? measured : commits;
  return {
    review_ms: sum(counted.map(({ duration_ms }) => duration_ms)),
    install_ms: sum(counted.map(({ install_ms }) => install_ms)),
    plain_ms: measured.length > 0 ? sum(measured.map(({ plain_ms }) => plain_ms ?? 0)) : null,
  };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

/** How many of the commits have each name, the commonest first. */
export function commitsWith(commits: Reviewed[], namesOf: (commit: Reviewed) => string[]): Record<string, number> {
  return tally(commits.flatMap((commit) => [...new Set(namesOf(commit))]));
}

function tally(names: string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([, a], [, b]) => b - a));
}
