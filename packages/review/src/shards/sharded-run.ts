import { type KnownWarning, stepsOf } from "@veto/core";
import { timesRun } from "@veto/reports";
import { isGreen, type Run } from "@veto/workspace";
import { z } from "zod";
import type { StepToRun } from "../blame/runs.ts";
import type { SandboxContext } from "../checks/check.ts";
import { finderOf } from "../compare/finder.ts";
import { Hint } from "../hint.ts";
import { joinResults } from "../reuse/merge.ts";
import { selecting } from "../steps/select.ts";
import { testFilesOf } from "../steps/test-files.ts";
import { balance, learn } from "./balance.ts";
import { together } from "./runners.ts";
import { whyNotToShard } from "./whole-suite.ts";

const timesSchema = z.array(z.tuple([z.string(), z.number().positive()]));

/** Into how many shards the step would be split now. */
export async function shardCountOf({ rules, runners, runs }: SandboxContext, step: StepToRun): Promise<number> {
  const isNeeded = stepsOf(rules).some(({ needs }) => needs?.includes(step.name));
  const count = isNeeded || step.coverage || step.onBase ? 1 : await runners.countFor(step);
  // What reuse leaves to be run may be less than a shard.
  return count > 1 && count * ((await runs.reuse.forecast(step))?.share ?? 1) > 1 ? count : 1;
}

/** `run` is absent where the step has to run in one piece: when no worker is idle, or for the reason in `warning`. */
export interface Sharded {
  run?: Run;
  warning?: KnownWarning;
}

/** Runs a step's test files on several workers, and its control beside them. */
export async function shardedRun(context: SandboxContext, step: StepToRun, label: string): Promise<Sharded> {
  const { review, rules, runners, runs, controls } = context;
  const count = await shardCountOf(context, step);
  if (count === 1) {
    if (await runs.reuse.wouldLearnFromBase(step)) await controls.get(step, { label });
    return {};
  }
  const inOnePiece = (why: string): Sharded => ({
    warning: { code: "shards_not_used", message: `${step.field} ran in one piece, since ${why}` },
  });
  const testFiles = await testFilesOf(context, step);
  const whyNot = await whyNotToShard(context, step, testFiles);
  if (whyNot) return inOnePiece(whyNot);

  const recorded = new Hint(review, ["times", step.name], timesSchema);
  const times = new Map(await recorded.get());
  const parts = balance(testFiles, count, times).map((files) => ({
    files,
    step: selecting(step, files, Number.POSITIVE_INFINITY),
  }));
  if (parts.length < 2 || parts.some((part) => !part.step)) return {};

  const [base, ...shards] = await together([
    controls.get(step, { label, runOnBase: () => runners.run(step, { side: "base", label }) }),
    ...parts.map(async (part) => ({ ...(await runners.run(part.step ?? step, { side: "head", label })), ...part })),
  ]);
  if (shards.some(({ unexplained, report }) => unexplained || report?.problem !== undefined)) return {};
  await recorded.set([...learn(times, shards)]);
  const run = joined(shards, rules.limits.log_mb * 2 ** 20);
  if (!isSameSuite(run, base)) return inOnePiece("its shards and its run on the base hold different tests");
  await runs.reuse.offer(step, run);
  return { run };
}

/** The control ran whole, or passed this test itself. So a file that `files` leaves out shows, and one too many blames nobody. */
function isSameSuite(run: Run, base: Run | undefined): boolean {
  const [results, baseResults] = [run.report?.value, base?.report?.value];
  if (!results || !baseResults || base?.unexplained) return false;
  const [onHead, onBase] = [finderOf(results), finderOf(baseResults)];
  const lacksNone = [...baseResults.values()].every((test) => timesRun(onHead(test)) >= timesRun(test));
  return lacksNone && [...results.values()].every((test) => test.failed === 0 || onBase(test) !== undefined);
}

function joined(shards: Run[], logBytes: number): Run {
  const results = joinResults(shards.flatMap(({ report }) => (report?.value ? [report.value] : [])));
  const logs = shards.flatMap(({ log }, index) => {
    const kept = log.subarray(-Math.ceil(logBytes / shards.length));
    const cut = kept.length < log.length ? `, without its first ${log.length - kept.length} bytes` : "";
    return [Buffer.from(`[veto] Shard ${index + 1} of ${shards.length}${cut}\n`), kept, Buffer.from("\n")];
  });
  return {
    ending: "exited",
    exitCode: shards.find((shard) => !isGreen(shard))?.exitCode ?? 0,
    unexplained: false,
    log: Buffer.concat(logs),
    durationMs: shards.reduce((sum, { durationMs }) => sum + durationMs, 0),
    report: shards[0]?.report && { value: results },
  };
}
