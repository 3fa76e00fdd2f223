import { EXIT_CODES, type Manifest, type Reason, type SignoffItem } from "@veto/core";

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
}

export interface Summary extends Record<Answer, number> {
  commits: Reviewed[];
  /** How many commits were to be reviewed. It exceeds the length of `commits` after an interruption. */
  planned: number;
  /** How many commits had each reason, and each kind of sign-off item. */
  by_reason: Record<string, number>;
  by_item: Record<string, number>;
  test_runs: number;
  test_runs_by_label: Record<string, number>;
  median_test_runs: number;
  worst_test_runs: number;
}

const TEST_RUNS = ["early", "tests", "rerun", "contract", "pin", "prove", "canary", "mutant", "held_out"];

export function reviewedFrom(manifest: Manifest, commit: { head: string; title: string }): Reviewed {
  const { id, outcome, reasons, policy, run } = manifest;
  const labels = (run.commands ?? []).map(({ step }) => step);
  // A step with a report is a further suite.
  const suites = Object.entries(policy?.steps ?? {}).flatMap(([name, { report }]) => (report ? [name] : []));
  const runs = labels.filter((label) => TEST_RUNS.includes(label) || suites.includes(label));
  const results = [manifest.tests, ...Object.values(manifest.step_tests ?? {})];
  return {
    head: commit.head,
    title: commit.title,
    id,
    outcome,
    answer: answerOf(manifest),
    reasons,
    items: (manifest.signoff?.needed ?? []).map(({ kind, name, file }) => ({ kind, name, file })),
    flaky: results.flatMap((tests) => tests?.flaky.first.map(({ name }) => name) ?? []),
    runs: tally(runs),
    test_runs: runs.length,
    bootstraps: labels.filter((label) => label === "bootstrap").length,
    duration_ms: Date.parse(run.finished_at) - Date.parse(run.started_at),
  };
}

function answerOf({ outcome, reasons }: Manifest): Answer {
  if (EXIT_CODES[outcome] === 0) return "passed";
  if (outcome === "rejected") return "rejected";
  return reasons.length > 0 && reasons.every(({ code }) => code === "signoff_required") ? "signoff" : "inconclusive";
}

export function summarize(commits: Reviewed[], planned: number): Summary {
  const count = (wanted: Answer): number => commits.filter(({ answer }) => answer === wanted).length;
  const costs = commits.map(({ test_runs }) => test_runs).sort((a, b) => a - b);
  const middle = (costs.length - 1) / 2;
  return {
    commits,
    planned,
    passed: count("passed"),
    signoff: count("signoff"),
    rejected: count("rejected"),
    inconclusive: count("inconclusive"),
    by_reason: commitsWith(commits, ({ reasons }) => reasons.map(({ code }) => code)),
    by_item: commitsWith(commits, ({ items }) => items.map(({ kind }) => kind)),
    test_runs: costs.reduce((sum, cost) => sum + cost, 0),
    test_runs_by_label: tally(
      commits.flatMap(({ runs }) => Object.entries(runs).flatMap(([label, times]) => Array<string>(times).fill(label))),
    ),
    median_test_runs: ((costs[Math.floor(middle)] ?? 0) + (costs[Math.ceil(middle)] ?? 0)) / 2,
    worst_test_runs: costs.at(-1) ?? 0,
  };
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
