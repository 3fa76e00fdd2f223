// Sorts the changed files by the evidence that each needs, and settles those that a rule can. It runs nothing.
import {
  type Edit,
  inertFile,
  isLockfile,
  isProse,
  originalsOf,
  sensitiveKind,
  whyEditIsInert,
  whyRoutine,
} from "@veto/edits";
import { languageOf } from "@veto/syntax";
import type { RepositoryContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import { whyInert } from "../test-side/inert.ts";
import { isCode } from "../test-side/names.ts";
import { readDependencies } from "./dependencies.ts";
import { type Findings, type Ground, pathOf } from "./findings.ts";
import { hunksThatMatter, linesOfHunk } from "./lines.ts";
import { loadedByProgram, whyDeletionIsInert } from "./loaded.ts";
import { askedBy, Covered } from "./notes.ts";
import { oncePerChange } from "./once.ts";
import { isAlwaysAsked, readWaivers, type Waiver } from "./waivers.ts";

export interface Triage extends Findings {
  /** Tests, helpers and fixtures. */
  tests: ChangedPath[];
  /** The program's sources in a language that Veto parses. */
  code: ChangedPath[];
  /** Those whose edit alters nothing that runs. */
  harmlessCode: ChangedPath[];
  /** Files that only a test can vouch for, by failing when their edit is undone. */
  others: ChangedPath[];
  waiverOn(file: ChangedPath): Waiver | undefined;
}

export const triage = oncePerChange(async (context: RepositoryContext): Promise<Triage> => {
  const { change, rules, earlier } = context;
  const sorted: Triage = {
    grounds: [],
    questions: [],
    tests: [],
    code: [],
    harmlessCode: [],
    others: [],
    waiverOn: await readWaivers(context),
  };
  const inHarness = new Covered(
    earlier.filter(({ name }) => name === "harness").flatMap((seen) => askedBy(seen, rules)),
  );
  const open: ChangedPath[] = [];
  for (const file of change.changes) {
    if (!(await settleByPath(context, sorted, file, inHarness.hasAll(pathOf(file))))) open.push(file);
  }
  if (open.length === 0) return sorted;

  const tests = await testsAmong(context, open);
  const loaded = await loadedByProgram(context, await pathsToLookUp(context, open, tests));
  for (const file of open) {
    const isLoaded = loaded.has(pathOf(file));
    if (tests.has(file) && !isLoaded && !isProse(pathOf(file))) sorted.tests.push(file);
    else await sortByContent(context, sorted, file, isLoaded);
  }
  return sorted;
});

/** A file that moves is judged under both of its names. */
async function editsOf({ change }: RepositoryContext, { from, to }: ChangedPath): Promise<Edit[]> {
  const [before, after] = [await change.sources.base.text(from), await change.sources.head.text(to)];
  return [...new Set([to ?? [], from ?? []].flat())].map((path) => ({ path, before, after }));
}

/** True if the policy, a sensitive path or a manifest's reader leaves nothing more to find out. */
async function settleByPath(
  context: RepositoryContext,
  { grounds, questions, waiverOn }: Triage,
  file: ChangedPath,
  isInHarness: boolean,
): Promise<boolean> {
  const path = pathOf(file);
  const settle = (status: Ground["status"], why: string): boolean => grounds.push({ path, status, why }) > 0;
  const ask = (message: string, lines?: number[]): boolean =>
    questions.push({ kind: "sensitive_path", file, message, lines }) > 0;
  if (isAlwaysAsked(context, file)) return ask("The policy's paths.ask names this file.");

  const waiver = waiverOn(file);
  const readsPackages = !waiver || (!waiver.isByPolicy && isLockfile(path));
  const dependencies = readsPackages ? await readDependencies(context, file) : undefined;
  questions.push(...(dependencies?.questions ?? []));
  if (waiver) return settle("waived", waiver.why);
  if (dependencies && !dependencies.altersMore)
    return settle("inert", "it alters only releases, development tools or metadata");
  if (isInHarness) return true;

  for (const edit of await editsOf(context, file)) {
    const kind = sensitiveKind(edit);
    if (!kind) continue;
    const message = `This file is ${kind.what}, and no test shows what the edit does there.`;
    if (file.from !== file.to || losesMode(context, file)) return ask(message);
    const why = whyRoutine(edit, kind);
    if (why) return settle("inert", why);
    const hunks = await context.change.hunks(file);
    const some = hunksThatMatter(edit.after ?? "", hunks, (before) => whyRoutine({ ...edit, before }, kind));
    settle("inert", "it alters only comments, layout or releases");
    return ask(message, some.length < hunks.length ? some.flatMap(linesOfHunk) : undefined);
  }
  return false;
}

function losesMode({ change: { sources } }: RepositoryContext, { from = "", to = "" }: ChangedPath): boolean {
  return sources.base.isExecutable(from) && !sources.head.isExecutable(to);
}

async function testsAmong({ change, testSide }: RepositoryContext, files: ChangedPath[]): Promise<Set<ChangedPath>> {
  const inContract = new Set((await testSide.split()).tests);
  const tests = new Set<ChangedPath>();
  for (const file of files) {
    const path = pathOf(file);
    // Data that only tests name may still be the program's, so it has to show that a test needs it.
    if (inContract.has(file) && (languageOf(path) || testSide.looksLikeTest(path))) tests.add(file);
    // The contract does not guard these, so they count only while they lose nothing.
    else if (isUnparsedTest(path) && (await change.hunks(file)).every(({ removed }) => removed.length === 0))
      tests.add(file);
  }
  return tests;
}

/** By the usual names of tests in the languages that Veto does not parse. */
export function isUnparsedTest(path: string): boolean {
  const isNamedSo = /[._-](test|spec)\.\w+$|(^|\/)test_[^/]+$|Tests?\.\w+$/.test(path);
  return /\.bats$|(^|\/)t\/.*\.t$/.test(path) || (isNamedSo && isCode(path) && !languageOf(path));
}

/** The files whose names are not to be believed if the program loads them. */
async function pathsToLookUp(
  context: RepositoryContext,
  files: ChangedPath[],
  tests: Set<ChangedPath>,
): Promise<string[]> {
  const paths: string[] = [];
  for (const file of files) {
    const path = pathOf(file);
    const isHelper = tests.has(file) && !(await context.change.sources.head.outline(path))?.tests.length;
    if (isHelper || inertFile({ path, before: undefined, after: undefined })?.unlessLoaded) paths.push(path);
  }
  return paths;
}

async function sortByContent(
  context: RepositoryContext,
  sorted: Triage,
  file: ChangedPath,
  isLoaded: boolean,
): Promise<void> {
  const path = pathOf(file);
  const unread = await context.change.unread(file);
  const isSource = [file.from ?? path, path].every((name) => languageOf(name));
  const byName = await whyHarmlessByName(context, file, { isLoaded, unread: unread?.why });
  const why = byName ?? (unread ? undefined : await whyHarmlessByEdit(context, file, isSource));
  if (why && !byName && isSource && file.to) sorted.harmlessCode.push(file);
  if (why) sorted.grounds.push({ path, status: "inert", why });
  else if (unread && (isSource || unread.why === "it is a submodule")) {
    sorted.questions.push({ kind: "unchecked", file, message: `Veto could not read this file, since ${unread.why}.` });
  } else if (isSource && file.to && !losesMode(context, file)) sorted.code.push(file);
  else sorted.others.push(file);
}

async function whyHarmlessByName(
  context: RepositoryContext,
  file: ChangedPath,
  { isLoaded, unread }: { isLoaded: boolean; unread: string | undefined },
): Promise<string | undefined> {
  const { change } = context;
  if (unread === "it is a submodule") {
    const wasOne = (await change.sources.base.whyUnread(file.from)) === (await change.sources.head.whyUnread(file.to));
    return wasOne ? "it names another commit of a submodule that it already had" : undefined;
  }
  // A link may stand for any file, and a picture that was not read may hold a script.
  const isOpaque = unread === "it is a link" || (unread !== undefined && /\.svg$/i.test(pathOf(file)));
  const kinds = (await editsOf(context, file)).map(inertFile);
  return !isOpaque && kinds.every((kind) => kind && !(kind.unlessLoaded && isLoaded)) ? kinds[0]?.why : undefined;
}

async function whyHarmlessByEdit(
  context: RepositoryContext,
  file: ChangedPath,
  isSource: boolean,
): Promise<string | undefined> {
  const { base, head } = context.change.sources;
  const [edit] = await editsOf(context, file);
  const { from = "", to } = file;
  if (!edit || to === undefined) return isSource ? whyDeletionIsInert(context, from) : undefined;
  if (losesMode(context, file)) return undefined;
  if (from === to && base.hashOf(from) === head.hashOf(to)) return "it only becomes executable";
  const isComparable = from === "" || (from === to && (await base.encodingOf(from)) === (await head.encodingOf(to)));
  const why = isSource ? await whyInert(context.change, file) : undefined;
  if (why || !isComparable) return why;
  const originals = await base.read(originalsOf(to));
  return whyEditIsInert(
    edit,
    originals.map(({ text }) => text),
  );
}
