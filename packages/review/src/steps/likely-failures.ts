import type { Step } from "@veto/core";
import { z } from "zod";
import { triage } from "../account/triage.ts";
import type { StepToRun } from "../blame/runs.ts";
import type { SandboxContext } from "../checks/check.ts";
import { Hint } from "../hint.ts";
import { shardCountOf } from "../shards/sharded-run.ts";
import { isTypeTest } from "../test-side/names.ts";
import type { JudgedStep } from "./judged.ts";
import { selecting } from "./select.ts";
import { testPathsOf } from "./test-files.ts";

/** A green change runs these files twice, so they have to be a small part of a large suite. */
const [LEAST_FILES, GREATEST_SHARE] = [16, 1 / 8];
/** Where the whole suite is known to take less than this, starting its runner twice costs more than it could save. */
const QUICK_MS = 2000;
/** Where reuse leaves only this much of the suite to run, that run is the early one. */
const SMALL_SHARE = 1 / 2;
/** So many shards find any failure about as soon. */
const ENOUGH_SHARDS = 4;
const LEAST_LIMIT_S = 30;
const MAX_CHANGED_FILES = 10;
const MAX_REMEMBERED = 100;

function lastFailures({ review }: SandboxContext, step: Step): Hint<string[]> | undefined {
  const { series } = review.assignment.task;
  return series === undefined ? undefined : new Hint(review, ["failures", series, step.name], z.array(z.string()));
}

/** The step on the files that failed in the series' last review, and on those that load what the change edits. */
export async function likelyToFail(context: SandboxContext, step: StepToRun): Promise<StepToRun | undefined> {
  const { change, testSide, runs } = context;
  const all = new Set(step.select === undefined || step.overlay || !change.base ? [] : testPathsOf(context, step));
  if (all.size < LEAST_FILES || (await shardCountOf(context, step)) >= ENOUGH_SHARDS) return undefined;
  const known = await runs.reuse.forecast(step);
  if (known && (known.wholeMs < QUICK_MS || known.share <= SMALL_SHARE)) return undefined;
  const { code, tests } = await testSide.split();
  const files = new Set(await lastFailures(context, step)?.get());
  const { harmlessCode } = await triage(context);
  const changed = [...tests, ...code].flatMap((file) => (harmlessCode.includes(file) ? [] : (file.to ?? [])));
  for (const path of changed.length > MAX_CHANGED_FILES ? [] : changed) {
    for (const file of await testSide.importers.head.testsLoading(path)) files.add(file);
  }
  const first = [...files].filter((file) => all.has(file) && !isTypeTest(file) && change.sources.base.hashOf(file));
  // A hang is judged in the whole run, so this one need not wait for the step's limit too.
  const usualS = known ? (2 * known.wholeMs) / 1000 : step.timeout_s * GREATEST_SHARE;
  const timeout_s = Math.min(step.timeout_s, Math.max(LEAST_LIMIT_S, usualS));
  return selecting({ ...step, must_pass: [], timeout_s }, first.slice(0, all.size * GREATEST_SHARE));
}

export async function rememberFailures(context: SandboxContext, { step, comparison }: JudgedStep): Promise<void> {
  const files = new Set(comparison?.newlyFailing.flatMap(({ file }) => file ?? []));
  if (step.select !== undefined && files.size > 0)
    await lastFailures(context, step)?.set([...files].slice(0, MAX_REMEMBERED));
}
