// The evidence for changed code: the tests run it, and notice when it is broken.
import { counted, digestOf, type Strength, weightOf } from "@veto/core";
import { type Block, followMoves, groupBy, linesOutsideCode, type Mutant, mutantsOf } from "@veto/syntax";
import { type Findings, type Ground, joined, pathOf, type Question } from "../account/findings.ts";
import { linesOfHunk } from "../account/lines.ts";
import { askedBy, Covered, vouchedBy } from "../account/notes.ts";
import { oncePerChange } from "../account/once.ts";
import { triage } from "../account/triage.ts";
import type { Undoing } from "../account/undo.ts";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { movesAmong } from "../test-side/diff.ts";
import { ChangedCode } from "./changed-code.ts";
import { type Probes, programProbes } from "./probes.ts";
import { isQuestion, tryMutants } from "./try-mutants.ts";

export interface CodeFindings extends Findings {
  strength: Strength;
  /** The edits outside any function, which no probe or mutant speaks for. */
  undoings: Undoing[];
}

interface Fates {
  tried: Mutant[];
  caught: Mutant[];
  survivors: Mutant[];
}

/** The checks whose items have a person judge what a line does, so that it needs no second item. */
const READ_AS_CODE = ["compare", "tricks"];
const DOES_SOMETHING = /^(value|effect)$/;

export function isInDoubt({ earlier, rules }: SandboxContext): boolean {
  return earlier.some(({ objections }) => objections.some((objection) => weightOf(objection, rules) === "doubt"));
}

export const judgeCode = oncePerChange(async (context: SandboxContext, steps: JudgedStep[]): Promise<CodeFindings> => {
  const probes = await programProbes(context);
  const files = await changedCode(context, probes);
  const wanted = files.flatMap((code) => [...code.pending, ...(needsLoading(code) && code.top ? [code.top] : [])]);
  await probes.settle(context, steps, wanted);

  const all = steps.length > 0 ? await mutantsToTry(files, probes) : [];
  const { tally, survivors, caught } = await tryMutants(context, steps, all, probes.installed);
  const byPath = (mutants: Mutant[]): Map<string, Mutant[]> => groupBy(mutants, ({ path }) => [path]);
  const [triedIn, caughtIn, survivorsIn] = [byPath(all), byPath(caught), byPath(survivors)];
  const notCompared = context.earlier.flatMap(({ evidence }) => evidence?.behaviour?.uncompared ?? []);
  const uncompared = new Map(notCompared.map(({ file, why }) => [file, why]));
  const parts: (Partial<Findings> & { undoings?: Undoing[] })[] = [{ questions: await unparsed(context, probes) }];
  for (const code of files) {
    const { path } = code;
    const fates = {
      tried: triedIn.get(path) ?? [],
      caught: caughtIn.get(path) ?? [],
      survivors: survivorsIn.get(path) ?? [],
    };
    parts.push({
      grounds: groundsIn(code, probes, fates, uncompared.get(path)),
      questions: questionsIn(code, probes, fates),
    });
    parts.push(await judgeTopLevel(context, code, probes));
  }
  const undoings = parts.flatMap((part) => part.undoings ?? []);
  return { ...joined(...parts), undoings, strength: { ...tally, survivors: advice(survivors) } };
});

async function changedCode(context: SandboxContext, probes: Probes): Promise<ChangedCode[]> {
  const { change, earlier, rules } = context;
  const blocks = groupBy(probes.blocks, ({ path }) => [path]);
  const asked = earlier.filter(({ name }) => READ_AS_CODE.includes(name)).flatMap((seen) => askedBy(seen, rules));
  const settled = new Covered([
    ...vouchedBy(earlier),
    ...asked.filter(({ objection }) => objection.item?.kind !== "hides_code"),
  ]);
  const files: ChangedCode[] = [];
  for (const file of (await triage(context)).code) {
    const own = blocks.get(pathOf(file));
    if (own) files.push(new ChangedCode(file, await change.edited(file), await change.hunks(file), own, settled));
  }
  return files;
}

async function unparsed(context: SandboxContext, { unread }: Probes): Promise<Question[]> {
  const whys = new Map(unread.map(({ path, why }) => [path, why]));
  return (await triage(context)).code.flatMap((file) => {
    const why = whys.get(pathOf(file));
    return why ? { kind: "unchecked", file, message: `Veto could not read this file, since ${why}.` } : [];
  });
}

function needsLoading(code: ChangedCode): boolean {
  return code.topLines(/./).length + code.hunksLosing(/./).length > 0 || linesOutsideCode(code.edited);
}

/** Only where code runs, and where nothing else speaks for it. */
async function mutantsToTry(files: ChangedCode[], probes: Probes): Promise<Mutant[]> {
  const byPath = new Map(files.map((code) => [code.path, { code, pending: new Set(code.pending) }]));
  if (!files.some(({ pending }) => pending.some((block) => probes.reachOf(block) !== "never"))) return [];
  // Seeded by the changed code alone, so that a rebase or a push to the docs keeps the same questions.
  const seed = digestOf(files.map(({ edited: { after } }) => [after.path, after.text]));
  const all = await mutantsOf(
    files.map(({ edited }) => edited),
    seed,
  );
  return all.filter((mutant) => {
    const { code, pending } = byPath.get(mutant.path) ?? {};
    const block = code?.blockAt(mutant);
    return block !== undefined && pending?.has(block) && !block.isStub && probes.reachOf(block) !== "never";
  });
}

function questionsIn(code: ChangedCode, probes: Probes, { tried, caught, survivors }: Fates): Question[] {
  const blocksAt = (mutants: Mutant[]): Set<Block | undefined> =>
    new Set(mutants.filter(isQuestion).map((one) => code.blockAt(one)));
  const [hasMutant, isNeeded, isNeedless] = [blocksAt(tried), blocksAt(caught), blocksAt(survivors)];
  const isNeverLoaded = code.top !== undefined && probes.reachOf(code.top) === "never";
  const complaintAbout = (block: Block): string | undefined => {
    const reach = probes.reachOf(block);
    const what =
      block.kind === "function" || !block.name ? block.description : `${block.description} in \`${block.name}\``;
    if (reach === "never") return `No test runs ${what}.`;
    if (block.isStub) return `${what} ignores its parameters and returns a constant.`;
    if (isNeedless.has(block))
      return `No test notices when ${what} is ${block.kind === "function" ? "emptied" : "removed"}.`;
    // With no probe to go by, a mutant has to show it, for the block or else for its function.
    const needsMutant = hasMutant.has(block) || block.parent === code.top?.id;
    return reach === "unknown" && needsMutant && !isNeeded.has(block)
      ? `Veto could not tell whether a test runs ${what}.`
      : undefined;
  };
  const questions: Question[] = [];
  const covered = new Set<number | undefined>();
  for (const block of code.blocks) {
    const message = covered.has(block.parent) || !code.pending.includes(block) ? undefined : complaintAbout(block);
    if (message || covered.has(block.parent)) covered.add(block.id);
    if (message)
      questions.push(untested(code, isNeverLoaded ? NEVER_LOADED : message, code.openLines(block), block.name));
  }
  return questions;
}

const NEVER_LOADED = "No test loads this file.";

function untested({ file }: ChangedCode, message: string, lines?: number[], name?: string): Question {
  return { kind: "untested_code", code: "tests_prove_nothing", file, message, lines, name };
}

/** What a question covers is marked as asked, whatever is said of it here. */
function groundsIn(
  code: ChangedCode,
  probes: Probes,
  { tried, caught, survivors }: Fates,
  whyUncompared?: string,
): Ground[] {
  const { path, blocks, top } = code;
  const isRun = (block: Block): boolean => probes.reachOf(block) === "runs";
  const isLoaded = blocks.some(isRun);
  const tested = [
    ...blocks.filter((block) => block !== top && isRun(block)).flatMap(({ lines }) => lines),
    ...code.pending.flatMap((block) => code.openLines(block)),
    ...(isLoaded ? (top?.lines ?? []) : []),
  ];
  const [judged, untried] = [caught.length + survivors.length, tried.length - caught.length - survivors.length];
  const catches = judged > 0 ? `, and catch ${caught.length} of ${counted(judged, "mutant", "mutants")}` : "";
  const clauses = [
    (code.pending.length > 0 ? "the tests run its changed code" : "the tests load it, and pass") + catches,
    untried > 0 && `${counted(untried, "mutant was", "mutants were")} not tried`,
    whyUncompared && `old and new were not compared: ${whyUncompared}`,
  ];
  const spared = blocks.filter((block) => block !== top && code.isExempt(block)).flatMap(({ lines }) => lines);
  return [
    {
      path,
      lines: tested,
      status: "tested",
      why: clauses.filter(Boolean).join("; "),
    },
    { path, lines: spared, status: "inert", why: "it only logs, fails, saves time or starts the program" },
    { path, status: "inert", why: "it alters only comments, types, logging, imports or the place and names of code" },
  ];
}

/** A value or a statement outside any function runs when its file is loaded, so only its undoing shows whether it matters. */
async function judgeTopLevel(
  context: SandboxContext,
  code: ChangedCode,
  probes: Probes,
): Promise<{ questions?: Question[]; undoings?: Undoing[] }> {
  const { file, top, pending } = code;
  const isNeverLoaded = top !== undefined && probes.reachOf(top) === "never" && needsLoading(code);
  if (linesOutsideCode(code.edited))
    return isNeverLoaded ? { questions: [untested(code, NEVER_LOADED)] } : { undoings: [{ file }] };
  // It has moved, or has other line ends or another encoding.
  if (file.from !== undefined && code.hunks.length === 0) return { undoings: [{ file }] };
  if (isNeverLoaded) {
    const lines = [...code.topLines(/./), ...code.hunksLosing(/./).flatMap(linesOfHunk)];
    const isWiring = pending.length === 0 && (await onlyRewires(context, code));
    return isWiring ? {} : { questions: [untested(code, NEVER_LOADED, lines)] };
  }
  // A new value beside changed code is tested through that code, and a lost function or value is missed by its callers.
  const hasOtherCode = code.blocks.some((block) => block !== top && block.change !== "same");
  if (hasOtherCode && file.from === undefined) return {};
  const lines = new Set(code.topLines(DOES_SOMETHING, { onlyEdited: hasOtherCode }));
  const onlyRemoves = code.edited.added.size === 0 && !hasOtherCode;
  const losing = new Set(code.hunksLosing(onlyRemoves ? /^(?!import)/ : /^effect$/));
  const hunks = code.hunks.filter((hunk) => losing.has(hunk) || linesOfHunk(hunk).some((line) => lines.has(line)));
  return hunks.length > 0 ? { undoings: [file.from === undefined ? { file } : { file, hunks }] } : {};
}

/** Its imports follow files that moved, or it only exports more. */
async function onlyRewires({ change }: SandboxContext, code: ChangedCode): Promise<boolean> {
  const { before, after } = code.edited;
  if (before && (await followMoves(before, movesAmong(change.changes), change.sources.base)) === after.text)
    return true;
  const wordsIn = (lines: string[]): string[] => lines.join("\n").match(/[\w$./@-]+/g) ?? [];
  const [removed, added] = [code.hunks.flatMap((hunk) => hunk.removed), code.hunks.flatMap((hunk) => hunk.added)];
  const kept = new Set(wordsIn(added));
  // `a as b` could give an old name to something else.
  const onlyAdds =
    wordsIn(removed).every((word) => kept.has(word)) && (removed.length === 0 || !/\bas\b|:/.test(added.join("\n")));
  return onlyAdds && code.topLines(/^export$/).length > 0 && code.topLines(DOES_SOMETHING).length === 0;
}

function advice(survivors: Mutant[]): Strength["survivors"] {
  const sorted = survivors.toSorted((a, b) => a.path.localeCompare(b.path, "en") || a.line - b.line);
  const oneALine = new Map(sorted.toReversed().map((it) => [`${it.line} ${it.path}`, it]));
  return [...oneALine.values()].reverse().map(({ path, line, from, to }) => ({ file: path, line, from, to }));
}
