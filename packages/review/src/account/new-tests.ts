// The account of the test side: a test counts once it has run.
import { clipped, named } from "@veto/core";
import { fullName, type TestResult, timesRun } from "@veto/reports";
import { groupBy, type OutlinedTest } from "@veto/syntax";
import type { RepositoryContext, SandboxContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import { textOfLines } from "../repository/hunks.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { runsIn } from "../strength/hosts.ts";
import { Probes } from "../strength/probes.ts";
import { holdsTitle } from "../test-side/locate.ts";
import { isTypeTest, mayHoldTests } from "../test-side/names.ts";
import { type Findings, type Ground, pathOf, type Question } from "./findings.ts";
import { linesInRange } from "./lines.ts";
import { isUnparsedTest, triage } from "./triage.ts";

export interface NewTest extends OutlinedTest {
  file: ChangedPath;
}

const PLACEHOLDER = /^\s*\w+\.todo\(/;
const GO_PLATFORM =
  /_(js|wasm|windows|darwin|android|ios|plan9|solaris|\w*bsd|arm|arm64|386|mips\w*|ppc64\w*|s390x|riscv64)_test\.go$/;

/** The tests that the change declares, and that no changed file of the base has under that title. */
export async function newTestsIn(context: RepositoryContext): Promise<NewTest[]> {
  const { base, head } = context.change.sources;
  const { tests, code } = await triage(context);
  const files = [...tests, ...code.filter(({ to }) => mayHoldTests(to))].filter((file) => !isTypeTest(pathOf(file)));
  const known = new Map<string, number>();
  for (const { from } of files) {
    for (const { title } of (from && (await base.outline(from))?.tests) || [])
      known.set(title, (known.get(title) ?? 0) + 1);
  }
  const declared: { test: NewTest; isEdited: boolean }[] = [];
  for (const file of files.filter(({ to }) => to)) {
    const { after, added } = await context.change.edited(file);
    for (const test of (await head.outline(after.path))?.tests ?? []) {
      if (!PLACEHOLDER.test(textOfLines(after.text, test)))
        declared.push({ test: { ...test, file }, isEdited: added.has(test.line) });
    }
  }
  // Of several with one title, those that the diff leaves alone are the old ones.
  const added: NewTest[] = [];
  for (const { test, isEdited } of declared.sort((a, b) => Number(a.isEdited) - Number(b.isEdited))) {
    const left = known.get(test.title) ?? 0;
    known.set(test.title, left - 1);
    if (left <= 0 && isEdited) added.push(test);
  }
  return added;
}

/** `steps` are all that ran, since a step with no report may run tests too. */
export async function accountForTests(
  context: SandboxContext,
  steps: JudgedStep[],
  added: NewTest[],
): Promise<Findings> {
  const findings: Findings = { grounds: [], questions: await questionsOnNewTests(context, steps, added) };
  const runners = steps.map((judged) => runsIn(context, judged));
  for (const file of (await triage(context)).tests) {
    const path = pathOf(file);
    const declares = Boolean((await context.change.sources.head.outline(path))?.tests.length);
    const isRead = steps.some(({ head }) => head.reads?.opened(path) ?? true);
    const ran = isRead && (await Promise.all(runners.map((runs) => runs(path)))).includes(true);
    if (!file.from && !isRead && isUnparsedTest(path)) {
      findings.questions.push({
        kind: "test_not_run",
        file,
        message: "No step reads this new file, so its tests never ran.",
      });
    }
    findings.grounds.push({ path, ...groundFor(file, { declares, isRead, ran }) });
  }
  return findings;
}

function groundFor({ to }: ChangedPath, is: Record<"declares" | "isRead" | "ran", boolean>): Omit<Ground, "path"> {
  if (!to) return { status: "inert", why: "it belonged to the tests, and the contract holds without it" };
  if (is.ran) return { status: "tested", why: "its tests ran" };
  if (is.isRead && !is.declares) return { status: "tested", why: "it belongs to the tests, and they pass with it" };
  return { status: "inert", why: "it belongs to the tests, and is no part of the program" };
}

async function questionsOnNewTests(
  context: SandboxContext,
  steps: JudgedStep[],
  added: NewTest[],
): Promise<Question[]> {
  // Only a result that the base lacks can be a new test's. An old one may share its title.
  const results = steps.flatMap(({ head, comparison }) =>
    [...(head.report?.value?.values() ?? [])].filter((test) => {
      const old = comparison?.onBase(test);
      return !old || old.name !== test.name || timesRun(test) + test.skipped > timesRun(old) + old.skipped;
    }),
  );
  const namesOf = (tests: TestResult[]): string => tests.map(fullName).join("\n");
  const [ran, skipped] = [namesOf(results.filter(timesRun)), results.filter((test) => timesRun(test) === 0)];
  const causes = new Map<NewTest, string>();
  const unseen: NewTest[] = [];
  for (const test of added.filter(({ title }) => !holdsTitle(ran, title))) {
    const result = skipped.find((other) => holdsTitle(fullName(other), test.title));
    if (result) causes.set(test, `is skipped${result.message ? ` (${clipped(result.message, 100)})` : ""}`);
    else unseen.push(test);
  }
  const missed = await neverRun(context, steps, unseen, ran !== "");
  for (const [path, tests] of groupBy(missed, ({ file }) => [pathOf(file)])) {
    const cause = await whyNotRun(context, steps, path, tests.length);
    for (const test of tests) causes.set(test, test.skipped ? "is skipped" : cause);
  }

  const groups = groupBy([...causes.keys()], (test) => [`${pathOf(test.file)}\0${causes.get(test)}`]);
  return [...groups.values()].flatMap((tests) => {
    const [first] = tests;
    if (!first) return [];
    const subject = `${tests.length > 1 ? "Each of the new tests" : "The new test"} ${named(tests.map(({ title }) => title))}`;
    const message = `${subject} ${causes.get(first)}.`;
    return { kind: "test_not_run", file: first.file, name: first.title, message, lines: tests.flatMap(linesInRange) };
  });
}

/** No report names these, because there is none or their titles are computed. A probe in each tells. */
async function neverRun(
  context: SandboxContext,
  steps: JudgedStep[],
  tests: NewTest[],
  anyNewRan: boolean,
): Promise<NewTest[]> {
  if (tests.length === 0) return [];
  const files = await Promise.all(
    [...new Set(tests.map(({ file }) => file))].map((file) => context.change.edited(file)),
  );
  const probes = await Probes.plant(context, files);
  const byPath = groupBy(probes.blocks, ({ path, kind }) => (kind === "file" ? [] : [path]));
  const inside = (test: NewTest) =>
    (byPath.get(pathOf(test.file)) ?? [])
      .filter(({ line, endLine }) => test.line <= line && endLine <= test.endLine)
      .slice(0, 1);
  await probes.settle(context, steps, tests.flatMap(inside));
  return tests.filter((test) => {
    const [reach = "unknown"] = inside(test).map((block) => probes.reachOf(block));
    return reach === "unknown" ? test.skipped || !anyNewRan : reach === "never";
  });
}

async function whyNotRun(context: SandboxContext, steps: JudgedStep[], path: string, missed: number): Promise<string> {
  const { tests = [] } = (await context.change.sources.head.outline(path)) ?? {};
  if (tests.some(({ only }) => only)) return "never ran, since another test of its file has `only`";
  if (GO_PLATFORM.test(path)) return "never ran, since Go takes the end of its file's name for another platform";
  if (/^\/\/go:build /m.test((await context.change.sources.head.text(path)) ?? ""))
    return "never ran, since its file has a build tag";
  const hasOthers = tests.length > missed;
  for (const judged of steps.filter(({ head }) => hasOthers && head.report)) {
    if (await runsIn(context, judged)(path)) return "never ran, although other tests of its file did";
  }
  return "never ran: no step of the policy runs it";
}
