import { identityOf, type TestResult } from "@veto/reports";
import { isGreen, type Run } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import { compare } from "../compare/compare.ts";
import { controlResultsOf, type JudgedStep } from "../steps/assess.ts";
import { isBroken } from "../steps/blame.ts";
import { checkNameOf, logNameOf } from "../steps/names.ts";
import { finderOf } from "../steps/reruns.ts";
import { gistOf } from "../steps/tolerance.ts";
import type { Restored } from "../test-side/restore.ts";

/** A failure that no edit explains may be a flake, and gets more chances. */
const RERUNS = { explained: 1, otherwise: 4 };

/** Runs the base's test side on the new code. `broken` is undefined if the command fails as a whole. */
export async function runContract(
  context: SandboxContext,
  judged: JudgedStep,
  { edits, followed }: Restored,
  isExplained: () => Promise<boolean>,
): Promise<{ run: Run; broken: TestResult[] | undefined }> {
  const { workspace, review, testSide, change } = context;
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
  // Its answer takes a comparison of syntax trees, which is begun once the tests are under way.
  let isAsked = false;
  const onOutput = (): void => {
    if (!isAsked) isExplained().catch(() => undefined);
    isAsked = true;
  };
  const once = async (): Promise<Run> =>
    (isBase && (await workspace.control(judged.step, checkNameOf(step)))) ||
    workspace.run(step, { side: "head", label: "contract", edits, onOutput });

  const run = await once();
  await review.attach(logNameOf("contract", step), run.log);
  let broken = await brokenIn(run);
  const reruns = isBase || run.ending !== "exited" ? 0 : RERUNS[(await isExplained()) ? "explained" : "otherwise"];
  for (let rerun = 0; rerun < reruns && broken?.length !== 0; rerun++) {
    const again = await brokenIn(await once());
    const find = again && finderOf(new Map(again.map((test) => [identityOf(test), test])));
    broken = !find
      ? broken
      : (broken ?? again).flatMap((test) => {
          const twin = find(test);
          // A message that differs between two runs would never match its own sign-off.
          return !twin ? [] : gistOf(twin) === gistOf(test) ? test : { ...test, message: undefined };
        });
  }
  return { run, broken };
}
