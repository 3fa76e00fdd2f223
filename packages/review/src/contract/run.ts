import { identityOf, type TestResult } from "@veto/reports";
import { isGreen, type Run } from "@veto/workspace";
import { repeatOne, untilItPasses } from "../blame/repeats.ts";
import { isBroken } from "../blame/verdict.ts";
import type { SandboxContext } from "../checks/check.ts";
import { compare } from "../compare/compare.ts";
import { finderOf } from "../compare/finder.ts";
import { controlResultsOf } from "../steps/assess.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { gistOf } from "../steps/tolerance.ts";
import type { Restored } from "../test-side/restore.ts";

export interface ContractRun {
  run: Run;
  /** The base's tests that fail or do not run, every time. Undefined if the command fails as a whole. */
  broken: TestResult[] | undefined;
}

/** A failure that no edit explains may be a flake, and gets more chances. One that `pin` rejects gets the most. */
const RERUNS = { explained: 1, otherwise: 4, pinned: 9 };

/** Runs the base's test side on the new code. */
export async function runContract(
  { runs, controls, testSide, change }: SandboxContext,
  judged: JudgedStep,
  { edits, followed }: Restored,
  isExplained: boolean,
): Promise<ContractRun> {
  const step = { ...judged.step, coverage: undefined };
  const before = controlResultsOf(judged.base);
  const tolerated = new Set(judged.comparison?.failingOnBase.map((test) => judged.comparison?.onBase(test)));
  const brokenIn = async (run: Run): Promise<TestResult[] | undefined> => {
    const after = run.report?.value;
    if (!after || !before) return isGreen(run) ? [] : undefined;
    const changes = [...followed, ...(await testSide.split()).code];
    const { newlyFailing, failingOnBase, removed, onBase } = await compare(before, after, {
      changes,
      diff: () => testSide.diff(),
    });
    // A red test counts as fixed only if its old copy passes.
    const failing = [...newlyFailing, ...failingOnBase.filter((test) => !tolerated.has(onBase(test)))];
    const absent = failing.some(({ standIn }) => standIn === "setup")
      ? []
      : removed.map((test) => ({ ...test, failed: 0 }));
    return failing.length + absent.length === 0 && isBroken(run) ? undefined : [...failing, ...absent];
  };
  // With only its test side changed, the tree of this run is the base's own.
  const isBase = change.changes.length === (await testSide.split()).tests.length;
  const once = async (): Promise<Run> =>
    (isBase && (await controls.get(judged.step))) || runs.run(step, { side: "head", label: "contract", edits });

  const run = await once();
  let broken = await brokenIn(run);
  if (isBase || run.ending === "blocked" || broken?.length === 0) return { run, broken };
  const passesNow = async (): Promise<boolean> => {
    broken = brokenInBoth(broken, await brokenIn(await once()));
    return broken?.length === 0;
  };
  const kind = run.ending !== "exited" ? "explained" : step.pin ? "pinned" : isExplained ? "explained" : "otherwise";
  await repeatOne(passesNow, untilItPasses(RERUNS[kind]));
  return { run, broken };
}

function brokenInBoth(earlier: TestResult[] | undefined, later: TestResult[] | undefined): TestResult[] | undefined {
  if (!earlier || !later) return earlier ?? later;
  const find = finderOf(new Map(later.map((test) => [identityOf(test), test])));
  return earlier.flatMap((test) => {
    const twin = find(test);
    if (!twin) return [];
    // A message that differs between two runs would never match its own sign-off.
    return gistOf(twin) === gistOf(test) ? test : { ...test, message: undefined };
  });
}
