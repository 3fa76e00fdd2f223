import { named } from "@veto/core";
import { countOf, fullName, looseIdentityOf, type Results, type TestResult } from "@veto/reports";
import { languageOf } from "@veto/syntax";
import { isGreen, type Run } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import { reachOf } from "../harness/reach.ts";
import type { Sources } from "../repository/sources.ts";
import { holdsTitle } from "../test-side/locate.ts";
import type { JudgedStep } from "./judged.ts";

const MAX_SHARE = 0.1;
const MAX_FILES_READ = 300;
const STOPS_EARLY =
  /&&|\bset -\w*e|(?<!no-)(bail(?!=0)|fail-?fast|exitfirst)|maxfail=[1-9]|\s-[xb]\b|\b(make|mvnw?|gradlew?|cargo)\b/;
const RUNNER = /\b(?:node\b[^&]*--test|jest|vitest|mocha|ava|tape?|pytest|(?:go|cargo) test)\b/.source;
/** A runner, and after it a command that is neither another runner nor a script that may be one. */
const RUNS_MORE = new RegExp(`${RUNNER}[^&;\\n]*&&(?![^;\\n]*(?:${RUNNER}|test|spec|e2e))`);
const UNHANDLED = /unhandled ?(promise )?(rejection|error)|uncaught ?(exception|error)/gi;

/** A message without what differs from one run, or one place in a file, to the next. */
export function gistOf({ message = "" }: TestResult): string {
  return looseIdentityOf({ suite: "", name: message }).replace(/(:|line )\d+/g, "$1");
}

/** Why failures that the base has too may be hiding a new one. */
export async function whyNotTolerated(
  context: SandboxContext,
  { step, head, base, comparison }: JudgedStep,
  old: TestResult[],
): Promise<string | undefined> {
  const results: Results = head.report?.value ?? new Map();
  const [passed, failed] = [countOf(results, "passed"), old.reduce((sum, test) => sum + test.failed, 0)];
  if (passed === 0) return "no test passes";
  if (failed > MAX_SHARE * (passed + failed)) return "more than 1 test in 10 fails";
  const altered = old.filter((test) => gistOf(test) !== gistOf(comparison?.onBase(test) ?? test));
  if (altered.length > 0) return `the change alters how ${named(altered.map(fullName))} fails`;
  const unhandled = (run: Run | undefined): number => run?.log.toString().match(UNHANDLED)?.length ?? 0;
  if (unhandled(head) > unhandled(base)) return "the change adds an unhandled error";
  const sources = context.change.sources.head;
  const { commands } = await reachOf([step.run], sources);
  if (head.exitCode !== 0 && commands.some((command) => RUNS_MORE.test(command))) {
    return "the failure keeps the rest of the command from running";
  }
  const unrun = mayHaveStopped(commands, results) ? await unrunFiles(context, sources, results) : [];
  return unrun.length > 0 ? `the failure keeps tests in ${named(unrun)} from running` : undefined;
}

/** Those of these failing tests that the change did not write, and that a red base never got to. */
export async function uncoveredAmong(
  { change, testSide }: SandboxContext,
  { step, base }: JudgedStep,
  tests: TestResult[],
): Promise<Set<TestResult>> {
  const results = base?.report?.value;
  if (tests.length === 0 || !base || !results || isGreen(base)) return new Set();
  const { commands } = await reachOf([step.run], change.sources.base);
  const failedToLoad = [...results.values()].some(({ standIn, failed }) => standIn === "setup" && failed > 0);
  if (!failedToLoad && !mayHaveStopped(commands, results)) return new Set();
  const unrun = await unrunFiles({ testSide }, change.sources.base, results);
  const isOld = async (test: TestResult): Promise<boolean> => {
    for (const path of unrun) {
      const declared = (await change.sources.base.outline(path))?.tests ?? [];
      if (declared.some(({ title }) => holdsTitle(fullName(test), title))) return true;
      if (test.file === path && !change.paths.includes(path)) return true;
    }
    return false;
  };
  const uncovered = new Set<TestResult>();
  for (const test of tests) if (await isOld(test)) uncovered.add(test);
  return uncovered;
}

/** Whether a failure may have ended the run: by the command's look, or since nothing ran after the file that failed. */
function mayHaveStopped(commands: string[], results: Results): boolean {
  const tests = [...results.values()];
  const last = tests.at(-1);
  const endsWithFailure = tests.some(
    (test) => test.failed > 0 && (test === last || (test.file && test.file === last?.file)),
  );
  return endsWithFailure || commands.some((command) => STOPS_EARLY.test(command));
}

/** The test files that declare a test which the report does not hold. */
async function unrunFiles(
  { testSide }: Pick<SandboxContext, "testSide">,
  sources: Sources,
  results: Results,
): Promise<string[]> {
  const names = [...results.values()].map(fullName).join("\n");
  const unrun: string[] = [];
  for (const { path } of await sources.read(
    [...sources.paths].filter(testSide.looksLikeTest).filter(languageOf).slice(0, MAX_FILES_READ),
  )) {
    const tests = (await sources.outline(path))?.tests ?? [];
    // A nested test runs only if the one around it gets that far, and a computed title cannot be looked for.
    const titles = new Set(tests.map(({ title }) => title));
    const plain = tests.filter(
      ({ title, skipped, suites }) => !skipped && /^[\w ,.:'-]+$/.test(title) && !suites.some((it) => titles.has(it)),
    );
    if (plain.some(({ title }) => !names.includes(title.trim()))) unrun.push(path);
  }
  return unrun;
}
