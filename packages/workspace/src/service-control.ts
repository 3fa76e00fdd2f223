import { clipped, Fault } from "@veto/core";
import type { Run, Runnable, RunRequest, ServiceFailure } from "./run.ts";

/** A service that fails by chance, at any rate, is then put down to the change at most once in 119 times. */
const PAIRS = 3;

type RunOnce = (step: Runnable, request: RunRequest) => Promise<Run>;

/**
 * Runs a step, and finds out whose doing it is if one of its services fails, by running the base and the change in
 * turns. The run stays blocked, and so fails like any other, only if the service works on the base each time.
 * Throws a `service_failed` Fault otherwise.
 */
export async function runWithServiceControl(
  runOnce: RunOnce,
  step: Runnable,
  request: RunRequest,
  hasBase: boolean,
): Promise<Run> {
  let run = await runOnce(step, request);
  // A change may be the one that fixes the base's service.
  if (request.side === "base") return run.serviceFailure ? runOnce(step, request) : run;
  for (let pairs = 0; run.serviceFailure && pairs < (run.serviceFailure.isLate ? 1 : PAIRS); pairs++) {
    const failure = run.serviceFailure;
    const control = hasBase ? await runOnce(controlOf(step, failure), { side: "base" }) : undefined;
    if (!control || control.ending === "blocked") throw serviceFailed(step, failure, run, control);
    run = await runOnce(step, request);
  }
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
