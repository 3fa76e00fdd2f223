import { Fault, named, POLICY_FILE, type Reproduction, type Rules, stepNamed } from "@veto/core";
import type { Run, Runnable } from "@veto/workspace";
import { excerptOf } from "../blame/excerpt.ts";
import { whatHappened } from "../blame/verdict.ts";
import { passing, type SandboxContext, type Seen, seen, skipped } from "./check.ts";

type OnOutput = (chunk: Buffer, stream: "stdout" | "stderr") => void;

/** What sh answers for a command that it cannot find or cannot start. */
const NOT_STARTED = [126, 127];
/** As for tests, where the policy has none to take a time from. */
const DEFAULT_TIMEOUT_S = 1800;

/**
 * Tries a scanner's claim on the exact commit. There is no change, so there is no control and nobody to blame. Every
 * run counts, also after a pass or a failure, so that a fault which comes and goes has a rate.
 */
export async function reproduce({ review, rules, runs }: SandboxContext): Promise<Seen> {
  const { task } = review.assignment;
  if (task.kind !== "finding") return skipped("the task is not a finding");
  const { symptom, reproduce: command = rules.test?.run } = task.finding;
  if (command === undefined) {
    throw new Fault("policy_invalid", `the finding has no reproduce command, and ${POLICY_FILE} has no test.run`);
  }
  const timeout_s = Math.min(DEFAULT_TIMEOUT_S, review.options.caps?.timeout_s ?? Infinity);
  const step = {
    timeout_s,
    env: rules.env,
    ...stepNamed(rules, "tests"),
    name: "reproduce",
    run: command,
    report: undefined,
  };
  const tally: Reproduction = { command, runs: 0, failures: 0, reproduced: 0, exit_codes: [] };
  let telling: { rank: number; log: Buffer } = { rank: -1, log: Buffer.alloc(0) };
  let unusable: Run | undefined;
  while (tally.runs <= (step.retries ?? 0) && !unusable) {
    const watch = watchFor(symptom ?? "");
    const run = await runs.run(step, { side: "head", onOutput: watch.onOutput });
    if (run.ending !== "exited" || NOT_STARTED.includes(run.exitCode ?? 0)) unusable = run;
    const failed = !unusable && run.exitCode !== 0;
    const reproduced = failed && watch.found();
    tally.runs += 1;
    tally.failures += Number(failed);
    tally.reproduced += Number(reproduced);
    tally.exit_codes.push(run.exitCode);
    const rank = reproduced ? 3 : unusable ? 2 : Number(failed);
    if (rank > telling.rank) telling = { rank, log: run.log };
  }
  const attempts = { step, symptom, tally, unusable, log: telling.log };
  return { ...conclude(attempts, rules), evidence: { reproduction: tally }, attachments: { test_log: telling.log } };
}

interface Attempts {
  step: Runnable;
  symptom: string | undefined;
  tally: Reproduction;
  unusable: Run | undefined;
  log: Buffer;
}

function conclude({ step, symptom, tally, unusable, log }: Attempts, rules: Rules): Seen {
  if (tally.reproduced > 0) {
    const message = `the failure is intermittent: it occurred in ${rateOf(tally)}`;
    return {
      ...passing(`the command fails${symptom ? " with the symptom" : ""} in ${rateOf(tally)}`),
      warnings: tally.reproduced < tally.runs ? [{ code: "failure_intermittent", message }] : [],
    };
  }
  const cause = { step: step.name, excerpt: excerptOf(log) };
  if (unusable) {
    const why = unusable.ending === "exited" ? ": something that it calls is absent or cannot be run" : "";
    return seen([
      { code: "reproducer_unusable", message: `the command ${whatHappened(step, unusable, rules)}${why}`, ...cause },
    ]);
  }
  if (tally.failures > 0) {
    return seen([
      {
        code: "symptom_mismatch",
        message: `the command fails, but its output does not contain ${named([symptom ?? ""])}`,
        ...cause,
      },
    ]);
  }
  return passing(
    `the command passes${tally.runs === 1 ? "" : ` in all ${tally.runs} runs`}, so no change is warranted`,
  );
}

function rateOf({ reproduced, runs }: Reproduction): string {
  return `${reproduced} of ${runs} ${runs === 1 ? "run" : "runs"} (${Math.round((100 * reproduced) / runs)}%)`;
}

/** Searches each stream as it passes, since the log may be cut. Line endings, and blanks around the text, don't count. */
function watchFor(symptom: string): { onOutput: OnOutput; found: () => boolean } {
  const asBytes = (bytes: Buffer): string => bytes.toString("latin1").replaceAll("\r", "");
  const wanted = asBytes(Buffer.from(symptom.trim()));
  const tails = { stdout: "", stderr: "" };
  let found = wanted === "";
  return {
    found: () => found,
    onOutput: (chunk, stream) => {
      if (found) return;
      const text = tails[stream] + asBytes(chunk);
      found = text.includes(wanted);
      tails[stream] = text.slice(-wanted.length);
    },
  };
}
