import type { Trial } from "../contract.ts";
import type { BaseResults } from "./base-results.ts";
import { hitLimit, type SuiteRun } from "./suite-run.ts";

/** The run of the base to hold another run against. A root commit has none. */
export type Control = (run: SuiteRun) => Promise<SuiteRun | undefined>;

/** One review's view of the base: fetched when first needed, and afresh for a run that met a limit. */
export function controlOf(trial: Trial, results: BaseResults): Control {
  let base: SuiteRun | undefined;
  return async (run) => {
    if (!trial.hasBase || (base && !hitLimit(run))) return base;
    base = await results.get(trial, hitLimit(run));
    await trial.attach("base_test_log", base.log);
    return base;
  };
}
