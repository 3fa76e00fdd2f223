import { fullName, identityOf, type TestResult } from "@veto/reports";
import { languageOf } from "@veto/syntax";
import { excerptOf } from "../blame/excerpt.ts";
import { commandOf, whatHappened } from "../blame/verdict.ts";
import type { FileNote, RepositoryContext, SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { gistOf } from "../steps/tolerance.ts";
import type { Departure } from "../test-side/departure.ts";
import { movesAmong } from "../test-side/diff.ts";
import { departuresInData, departuresInDoctests } from "../test-side/doctests-and-data.ts";
import { locatorAmong } from "../test-side/locate.ts";
import { isCode } from "../test-side/names.ts";
import type { ContractRun } from "./run.ts";

/** What the changed tests, doctests and data show without a run. */
export async function departuresInSources(context: RepositoryContext): Promise<Departure[]> {
  const { change, testSide } = context;
  const [{ tests, code }, { lost, unread, renamed }] = [await testSide.split(), await testSide.diff()];
  const titles = new Set(renamed.map(({ from }) => from));
  for (const { to } of lost.length > 0 ? [...tests, ...code] : []) {
    for (const { title, suites } of (to && (await change.sources.head.outline(to))?.tests) || []) {
      for (const name of [title, ...suites]) titles.add(name);
    }
  }
  const remaining = new Set(tests.flatMap(({ from, to }) => (to ? from : [])));
  const departures: Departure[] = lost.map(({ path, line, endLine, test, text, why }) => {
    const isGone = test === undefined ? !remaining.has(path) : !titles.has(test);
    return { kind: isGone ? "removed" : "weakened", name: test ?? path, message: why, gist: text, path, line, endLine };
  });
  const moves = movesAmong(tests);
  const unparsed = new Set(unread);
  const isUnread = (path: string): boolean =>
    !languageOf(path) || unparsed.has(path) || unparsed.has(moves.get(path) ?? path);
  for (const file of tests) {
    const { from, to } = file;
    if (from === undefined || to === undefined || !isCode(from) || !isUnread(from)) continue;
    const [hunk] = (await change.hunks(file)).filter(({ removed }) => removed.some((line) => line.trim() !== ""));
    const message = "Veto cannot parse this file, so it cannot tell whether the removed lines contained an assertion.";
    if (hunk)
      departures.push({ kind: "weakened", name: from, message, path: from, line: hunk.oldLine, endLine: hunk.oldLine });
  }
  return [...departures, ...(await departuresInDoctests(context)), ...(await departuresInData(context))];
}

/** The tests that a step no longer runs, and those whose old copy fails on the new code. */
export async function departuresInRuns(
  context: SandboxContext,
  judged: JudgedStep,
  contract: ContractRun | undefined,
): Promise<Departure[]> {
  const { tests, code } = await context.testSide.split();
  const locate = locatorAmong(
    context.change.sources.base,
    [...tests, ...code].flatMap(({ from }) => from ?? []),
  );
  const about = async (kind: Departure["kind"], test: TestResult, message: string, gist = ""): Promise<Departure> => {
    const { path, declared } = (await locate(test)) ?? {};
    const name = declared?.title ?? fullName(test);
    return { kind, name, message, gist, path, line: declared?.line, endLine: declared?.endLine };
  };
  const departures: Departure[] = [];
  const removed = judged.comparison?.removed ?? [];
  for (const test of removed) departures.push(await about("removed", test, "The test is gone or skipped."));
  if (!contract) return departures;

  const { run, broken } = contract;
  const gone = new Set(removed.map(identityOf));
  const deleted = new Set(tests.flatMap(({ from, to }) => (to === undefined ? from : [])));
  for (const test of broken ?? []) {
    if (gone.has(identityOf(test))) continue;
    const how =
      test.failed > 0
        ? `fails on the new code${test.message ? `: ${test.message}` : ""}`
        : "does not run on the new code";
    const departure = await about("failed", test, `Its old copy ${how}`, gistOf(test));
    departures.push(test.standIn && deleted.has(departure.path) ? { ...departure, kind: "removed" } : departure);
  }
  if (broken) return departures;
  const { step } = judged;
  const message = `With the base's tests on the new code, ${commandOf(step)} ${whatHappened(step, run, context.rules)}`;
  // An exit code names no test. If tests were only deleted, it is they that fail.
  const onlyDeletes =
    tests.length > 0 && tests.every(({ from, to }) => from === undefined || to === undefined) && deleted.size > 0;
  return [
    ...departures,
    {
      kind: onlyDeletes ? "removed" : "failed",
      name: step.name,
      message,
      excerpt: excerptOf(run.log, judged.head.log),
    },
  ];
}

/** The base's test files that Veto should have compared and could not, and about which no item asks. */
export async function uncomparedTests(
  { change, testSide }: RepositoryContext,
  departures: Departure[],
): Promise<FileNote[]> {
  const [unparsed, asked] = [new Set((await testSide.diff()).unread), new Set(departures.map(({ path }) => path))];
  const notes: FileNote[] = [];
  for (const file of (await testSide.split()).tests) {
    const { from, to } = file;
    if (!from || !to || asked.has(from) || !(unparsed.has(from) || unparsed.has(to))) continue;
    if (change.sources.base.hashOf(from) === change.sources.head.hashOf(to)) continue;
    notes.push(
      (await change.unread(file)) ?? {
        path: to,
        why: "its tests cannot be compared with the base's, since it does not parse or is too large",
      },
    );
  }
  return notes;
}
