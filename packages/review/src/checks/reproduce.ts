import type { Check, Reproduction } from "@veto/core";
import type { Command, Execution } from "@veto/sandbox";
import type { Review } from "../review.ts";
import { howItEnded } from "../workbench/ending.ts";
import { named, objecting, passing } from "./check.ts";

export interface Reproducer {
  command: string;
  symptom: string | undefined;
  runs: number;
  /** Runs the command once, in a fresh tree. */
  run(onOutput: Command["onOutput"]): Promise<Execution>;
}

/** What sh answers for a command that it cannot find or cannot start. */
const NOT_STARTED = [126, 127];

/** Every run counts, also after a pass or a failure, so that a fault which comes and goes has a rate. */
export async function checkReproduces(review: Review, { command, symptom, runs, run }: Reproducer): Promise<Check> {
  const seen: Reproduction = { command, runs: 0, failures: 0, reproduced: 0, exit_codes: [] };
  let telling: { rank: number; log: Buffer } | undefined;
  let unusable: Execution | undefined;
  while (seen.runs < runs && !unusable) {
    const watch = watchFor(symptom ?? "");
    const execution = await run(watch.onOutput);
    if (execution.ending !== "exited" || NOT_STARTED.includes(execution.exitCode ?? 0)) unusable = execution;
    const failed = !unusable && execution.exitCode !== 0;
    const reproduced = failed && watch.found();
    seen.runs += 1;
    seen.failures += Number(failed);
    seen.reproduced += Number(reproduced);
    seen.exit_codes.push(execution.exitCode);
    const rank = reproduced ? 3 : unusable ? 2 : Number(failed);
    if (!telling || rank > telling.rank) telling = { rank, log: execution.log };
  }
  review.evidence.reproduction = seen;
  if (telling) await review.attach("test_log", telling.log);
  if (seen.reproduced > 0 && seen.reproduced < seen.runs) {
    review.warn("failure_intermittent", `the failure comes and goes: it showed in ${rateOf(seen)}`);
  }
  return conclude(seen, symptom, unusable);
}

function conclude(seen: Reproduction, symptom: string | undefined, unusable: Execution | undefined): Check {
  if (seen.reproduced > 0) {
    return passing("reproduce", `the command fails${symptom ? " with the symptom" : ""} in ${rateOf(seen)}`);
  }
  if (unusable) {
    const cause = unusable.ending === "exited" ? ": something that it calls is absent or cannot be run" : "";
    return objecting("reproduce", "reproducer_unusable", `the command ${howItEnded(unusable)}${cause}`);
  }
  if (seen.failures > 0) {
    const message = `the command fails, but its output does not hold ${named([symptom ?? ""])}`;
    return objecting("reproduce", "symptom_mismatch", message);
  }
  const times = seen.runs === 1 ? "" : ` in all ${seen.runs} runs`;
  return passing("reproduce", `the command passes${times}, so no change is warranted`);
}

function rateOf({ reproduced, runs }: Reproduction): string {
  return `${reproduced} of ${runs} ${runs === 1 ? "run" : "runs"} (${Math.round((100 * reproduced) / runs)}%)`;
}

/** Searches each stream as it passes, since the log may be cut. Line endings, and blanks around the text, don't count. */
function watchFor(symptom: string): { onOutput: Command["onOutput"]; found: () => boolean } {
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
