// A new test that depends on the time or on chance may have passed by luck, so it runs again.
import { checkNameOf, type Objection } from "@veto/core";
import type { TestResult } from "@veto/reports";
import { isGreen, type Run } from "@veto/workspace";
import { type Plan, repeat, tallyOf } from "../blame/repeats.ts";
import type { SandboxContext } from "../checks/check.ts";
import { finderOf } from "../compare/finder.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { aboutTests } from "../steps/names.ts";
import { selecting } from "../steps/select.ts";
import { runsIn } from "../strength/hosts.ts";
import { chanceReachedBy } from "../test-side/chance.ts";
import { pathOf } from "./findings.ts";
import type { NewTest } from "./new-tests.ts";

/** More than the least run only within so many seconds. A test that fails half its runs passes nine once in 512 reviews. */
const REPEATS = { least: 2, most: 8, seconds: 10 };

export async function unsteadyTests(
  context: SandboxContext,
  steps: JudgedStep[],
  added: NewTest[],
): Promise<Objection[]> {
  const sources = new Map<string, string>();
  for (const path of new Set(added.map(({ file }) => pathOf(file)))) {
    const source = await chanceReachedBy(context, path);
    if (source) sources.set(path, source);
  }
  const objections: Objection[] = [];
  for (const judged of sources.size > 0 ? steps : []) {
    const files: string[] = [];
    for (const path of sources.keys()) if (await runsIn(context, judged)(path)) files.push(path);
    const failure = files.length > 0 ? await failureAmongPasses(context, judged, files) : undefined;
    if (!failure) continue;
    const tests = newFailuresIn(failure, judged);
    const what =
      tests.length > 0 ? aboutTests(tests, "passed and failed") : `${checkNameOf(judged.step)} passed and failed`;
    const message = `${what}. The new tests reach ${[...new Set(files.map((path) => sources.get(path)))].join(" and ")}`;
    objections.push({ code: "tests_unstable", step: judged.step.name, message, excerpt: tests[0]?.excerpt });
  }
  return objections;
}

/** Files that always fail alone depend on others, and not on chance. */
async function failureAmongPasses(
  { runs }: SandboxContext,
  judged: JudgedStep,
  files: string[],
): Promise<Run | undefined> {
  const selection = selecting(judged.step, files);
  const step = selection ?? { ...judged.step, coverage: undefined };
  const suspect = { head: tallyOf(0, 0), base: undefined };
  const isMixed = (): boolean => suspect.head.failed > 0 && (suspect.head.passed > 0 || !selection);
  const deadline = performance.now() + REPEATS.seconds * 1000;
  const plan: Plan = (_, { head: { passed, failed } }) =>
    !isMixed() && passed + failed < (performance.now() < deadline ? REPEATS.most : REPEATS.least);
  let failure: Run | undefined;
  const runOnce = async (): Promise<() => boolean> => {
    const run = await runs.run(step, { side: "head", label: "rerun" });
    const fails = run.ending === "exited" && (run.report ? newFailuresIn(run, judged).length > 0 : !isGreen(run));
    if (fails) failure = run;
    return () => !fails;
  };
  await repeat([suspect], runOnce, plan);
  return isMixed() ? failure : undefined;
}

function newFailuresIn(run: Run, { head, comparison }: JudgedStep): TestResult[] {
  const find = finderOf(head.report?.value ?? new Map());
  return [...(run.report?.value?.values() ?? [])].filter((test) => {
    const first = find(test);
    return test.failed > 0 && first?.failed === 0 && !comparison?.onBase(first);
  });
}
