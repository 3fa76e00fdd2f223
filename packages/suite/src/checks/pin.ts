import type { Objection } from "@veto/core";
import type { Results, TestResult } from "@veto/reports";
import type { Trial } from "../contract.ts";
import type { Control } from "../runs/control.ts";
import { runWithRetries } from "../runs/retry.ts";
import { hitLimit, isGreen, type SuiteRun } from "../runs/suite-run.ts";
import { commandOf, getsThrough, whatHappened, whyNoReport } from "./by-exit.ts";
import { aboutTests, type Findings, findings, skipped } from "./findings.ts";
import { changedTestFiles } from "./test-files.ts";

/** The base's tests, as the base has them, must still pass on the new code. */
export async function checkPin(trial: Trial, control: Control): Promise<Findings> {
  if (!trial.hasBase) return skipped("pin", "a root commit has no earlier tests");
  const borrowed = changedTestFiles(trial);
  if (borrowed.length === 0) return findings("pin", [], "the change edits nothing in test.files");

  const judged = async (run: SuiteRun): Promise<Objection[]> => {
    const base = isGreen(run) && !run.report ? undefined : await control(run);
    return base ? objectionsTo(run, base, trial) : [];
  };
  const isSettled = async (run: SuiteRun): Promise<boolean> => (await judged(run)).length === 0;
  const pinned = await runWithRetries(trial, { step: "pin", side: "head", borrowed }, isSettled);
  await trial.attach("pin_log", pinned.log);
  return findings("pin", await judged(pinned), "the base's tests pass on the new code");
}

function objectionsTo(pinned: SuiteRun, base: SuiteRun, { policy }: Trial): Objection[] {
  const [before, after] = [base.report?.value, pinned.report?.value];
  const weakened = (what: string): Objection[] => [
    { code: "tests_weakened", message: `with the base's test files on the new code, ${what}` },
  ];
  const broken = before && after ? brokenAmong(before, after) : [];
  if (broken.length > 0) return weakened(aboutTests(broken, "no longer passes", "no longer pass"));
  if (isGreen(pinned) || (before && after && !pinned.unexplained)) return [];

  const failure = after ? `${commandOf(policy)} ${whatHappened(pinned, policy)}` : whyNoReport(pinned, policy);
  if (hitLimit(pinned) || !after ? getsThrough(base) : isGreen(base)) return weakened(failure);
  return [
    { code: "base_broken", message: "the base's tests fail on the new code, but do not pass on the base either" },
  ];
}

/** Those that passed and do not now, and those that have come to fail, such as a file that no longer loads. */
function brokenAmong(before: Results, after: Results): TestResult[] {
  const lost = [...before].filter(([identity, { passed }]) => passed > (after.get(identity)?.passed ?? 0));
  const failing = [...after].filter(([identity, { failed }]) => failed > (before.get(identity)?.failed ?? 0));
  return [...new Map([...lost, ...failing]).values()];
}
