import { DEFAULT_POLICY, EXIT_CODES, LIMITS, type Policy, parsePolicyFile, parseTask } from "@veto/core";
import type { Command } from "commander";
import { readInput } from "../input.ts";
import type { Io } from "../io.ts";
import { jsonOption, unsafeOption, wholeNumber } from "../options.ts";
import { type LocalChecker, openLocalChecker, type SandboxFlags } from "../reviews/local/checker.ts";
import { counted, note, printJson, printLines } from "../reviews/output/lines.ts";
import { absoluteRepo, enclosingRepo } from "../reviews/tasks/files.ts";
import { adviceOn } from "./advice.ts";
import { withProject } from "./history.ts";
import { type Plan, planFor } from "./plan.ts";
import { type Reviewed, reviewedFrom, summarize } from "./summary.ts";
import { progressLine, summaryText } from "./summary-text.ts";

interface BacktestFlags extends SandboxFlags {
  repo?: string;
  head: string;
  count: number;
  policy?: string;
  json?: boolean;
}

export function backtestCommand(command: Command, io: Io): void {
  command
    .option("--repo <repo>", "a git URL or a path (default: the current repository)")
    .option("--head <ref>", "the newest commit to review", "HEAD")
    .option("--count <n>", "how many first-parent commits to go back", wholeNumber, 50)
    .option("--policy <file>", "its sections replace those of each parent's .veto.yml")
    .addOption(jsonOption())
    .addOption(unsafeOption())
    .action((flags) => backtest(flags, io).then(io.setExitCode));
}

async function backtest(flags: BacktestFlags, io: Io): Promise<number> {
  const repo = flags.repo === undefined ? enclosingRepo(io.cwd) : absoluteRepo(flags.repo, io.cwd);
  const given =
    flags.policy === undefined
      ? undefined
      : parsePolicyFile(await readInput(flags.policy, io, LIMITS.policyBytes), "--policy");
  const signal = io.interruption();
  const plan = await withProject({ repo, head: flags.head }, { env: io.env, signal }, (project) =>
    planFor(project, flags.count, given, io.env),
  );
  note(io, `Reviewing ${counted(plan.reviews.length, "commit")} under ${plan.origin}.`);

  const checker = await openLocalChecker(io, flags);
  const { commits, policy } = await reviewAll(repo, plan, checker, signal, io).finally(checker.close);
  const summary = summarize(commits, plan.reviews.length);
  const advice = adviceOn(summary, policy);
  if (flags.json) printJson(io, { ...summary, advice });
  else printLines(io, summaryText(summary, advice));
  return commits.length < plan.reviews.length ? EXIT_CODES.cancelled : 0;
}

/** An interruption ends it early, without the review that was under way. */
async function reviewAll(
  repo: string,
  { reviews }: Plan,
  checker: LocalChecker,
  signal: AbortSignal,
  io: Io,
): Promise<{ commits: Reviewed[]; policy: Policy | null }> {
  const commits: Reviewed[] = [];
  let applied: Policy | null = null;
  for (const { base, head, title, policy: sections } of reviews) {
    const place = `${commits.length + 1} of ${reviews.length}: `;
    // History holds no reviewer's replies, so none is required.
    const policy = { ...sections, review: DEFAULT_POLICY.review };
    const task = parseTask({ kind: "commit", repo, base, head, policy, labels: { source: "backtest" } });
    const manifest = await checker.review(task, place).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    if (!manifest || signal.aborted) break;
    const reviewed = reviewedFrom(manifest, { head, title });
    commits.push(reviewed);
    applied = manifest.policy ?? applied;
    note(io, place + progressLine(reviewed));
  }
  return { commits, policy: applied };
}
