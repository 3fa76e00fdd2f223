import { EXIT_CODES, LIMITS, parsePolicyFile } from "@veto/core";
import { findGenerated } from "@veto/propose";
import type { Command } from "commander";
import { readInput } from "../input.ts";
import type { Io } from "../io.ts";
import { jsonOption, unsafeOption, wholeNumber } from "../options.ts";
import { openLocalChecker, type SandboxFlags } from "../reviews/local/checker.ts";
import { counted, note, printJson, printLines } from "../reviews/output/lines.ts";
import { absoluteRepo, enclosingRepo } from "../reviews/tasks/files.ts";
import { adviceOn, adviceOnRegressions } from "./advice.ts";
import { withProject } from "./history.ts";
import { planFor } from "./plan.ts";
import { planRegressions } from "./regressions.ts";
import { reviewAll } from "./replay.ts";
import { summarize } from "./summary.ts";
import { summaryText } from "./summary-text.ts";

interface BacktestFlags extends SandboxFlags {
  repo?: string;
  head: string;
  count: number;
  policy?: string;
  regressions?: boolean;
  baseline: boolean;
  json?: boolean;
}

export function backtestCommand(command: Command, io: Io): void {
  command
    .option("--repo <repo>", "a git URL or a path (default: the current repository)")
    .option("--head <ref>", "the newest commit to review", "HEAD")
    .option("--count <n>", "how many first-parent commits to go back", wholeNumber, 50)
    .option("--policy <file>", "its sections replace those of each parent's .veto.yml")
    .option("--regressions", "review the undoing of each commit that changed both sources and tests")
    .option("--no-baseline", "do not run each step once more, to compare the cost with ordinary CI's")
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
  const { regressions = false, baseline } = flags;
  const signal = io.interruption();

  return withProject({ repo, head: flags.head }, { env: io.env, signal }, async (project) => {
    const plan = await planFor(project, flags.count, given, io.env);
    const reviews = regressions ? await planRegressions(project, plan.reviews, io.env) : plan.reviews;
    note(
      io,
      `Reviewing ${regressions ? "the undoing of " : ""}${counted(reviews.length, "commit")} under ${plan.origin}.`,
    );

    const checker = await openLocalChecker(io, flags);
    // The commits of an undoing exist only where they were made.
    const replay = { repo: regressions ? project.root : repo, regressions, baseline, checker, signal, io };
    const { commits, skipped, policy } = await reviewAll(reviews, replay).finally(checker.close);

    const summary = summarize(commits, reviews.length, skipped);
    const advice = regressions
      ? adviceOnRegressions(summary, policy)
      : adviceOn(summary, policy, await findGenerated(project));
    if (flags.json) printJson(io, { ...summary, advice });
    else printLines(io, summaryText(summary, advice, regressions));
    return commits.length + skipped.length < reviews.length ? EXIT_CODES.cancelled : 0;
  });
}
