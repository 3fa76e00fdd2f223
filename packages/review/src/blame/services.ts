import { clipped, Fault } from "@veto/core";
import type { Run, Runnable, RunRequest, ServiceFailure, Side } from "@veto/workspace";
import { type Plan, repeatOne, untilSure } from "./repeats.ts";

type RunOnce = (step: Runnable, request: RunRequest) => Promise<Run>;

/** It ends as soon as the service has worked on the change, or has failed on the base. */
const UNTIL_SETTLED: Plan = (side, suspect) =>
  suspect.head.passed === 0 && suspect.base?.failed === 0 && untilSure(() => true)(side, suspect);

/**
 * Runs a step, and finds out whose doing it is if one of its services fails. The run stays blocked, and so fails like
 * any other, only if the service works on the base each time. Throws a `service_failed` Fault otherwise.
 */
export async function runWithServiceControl(
  runOnce: RunOnce,
  step: Runnable,
  request: RunRequest,
  hasBase: boolean,
): Promise<Run> {
  let run = await runOnce(step, request);
  const failure = run.serviceFailure;
  if (!failure) return run;
  // A change may be the one that fixes the base's service.
  if (request.side === "base") return runOnce(step, request);
  if (!hasBase) throw serviceFailed(step, failure, run, undefined);

  let control: Run | undefined;
  const works = async (side: Side): Promise<boolean> => {
    if (side === "head") run = await runOnce(step, request);
    else control = await runOnce(controlOf(step, failure), { side });
    return side === "head" ? !run.serviceFailure : control?.ending !== "blocked";
  };
  if ((await repeatOne(works, UNTIL_SETTLED)) === "unproven") throw serviceFailed(step, failure, run, control);
  return run;
}

/** To see a service start, the step itself need not run. */
function controlOf(step: Runnable, { name, wasReady }: ServiceFailure): Runnable {
  return wasReady ? step : { ...step, name: `service ${name}`, run: ":", report: undefined, coverage: undefined };
}

function serviceFailed(step: Runnable, { name, what }: ServiceFailure, run: Run, control: Run | undefined): Fault {
  const lastLines = run.serviceLogs?.get(name)?.subarray(-4096).toString().trim().split("\n").slice(-3) ?? [];
  // What a step with an overlay sends to a service is not to be shown.
  const said = step.overlay ? "" : clipped(lastLines.join("\n"), 400);
  const onBase = control ? `, and on the base ${control.blockedBy} fails too` : "";
  return new Fault("service_failed", `the service ${name} ${what}${onBase}${said && `. Its log ends: ${said}`}`);
}
