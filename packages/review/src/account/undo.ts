// The evidence that any file can have: a test fails when its edit is undone.
import { isManifest, whyEditIsInert } from "@veto/edits";
import { testRangesOf, withTestsOf } from "@veto/syntax";
import { type Edits, isGreen } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import type { Hunk } from "../repository/hunks.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { type Fate, MutantRuns, mayAffect, needsInstall } from "../strength/mutant-runs.ts";
import { mayHoldTests } from "../test-side/names.ts";
import { type Findings, pathOf } from "./findings.ts";
import { hunksThatMatter, linesOfHunk, withoutHunks } from "./lines.ts";

/** An edit to undo: these hunks, or else all that the change does to the file. */
export interface Undoing {
  file: ChangedPath;
  hunks?: Hunk[] | undefined;
}

/** So many runs may undo an edit, unless the policy allows more mutants. */
const MAX_RUNS = 12;
/** A file with up to so many hunks has each undone alone, so that one cannot ride beside another. */
const MAX_HUNKS = 4;

type Answer = "noticed" | "unnoticed" | "unread" | "untried" | "unclear";

const MESSAGES: Record<Exclude<Answer, "noticed">, string> = {
  unread: "No test reads this file.",
  unnoticed: "No test fails when this edit is undone.",
  untried: "The review's budget of runs was spent before this edit could be undone, to see whether a test fails.",
  unclear: "The tests could not run with this edit undone, so Veto cannot tell whether they notice it.",
};

export async function undoEach(context: SandboxContext, steps: JudgedStep[], undoings: Undoing[]): Promise<Findings> {
  const trials = new Trials(context, steps);
  const answers = new Map<Undoing, Answer>();
  const read: Undoing[] = [];
  for (const undoing of undoings) {
    if (await trials.mayNotice(undoing)) read.push(undoing);
    else answers.set(undoing, "unread");
  }
  // If no test misses all of them, none misses one, and a single run has shown it.
  const isWorthJoining = read.length > (trials.restOfChange(read) ? 1 : 2);
  const noneIsNoticed = isWorthJoining && (await trials.answerFor(read)) === "unnoticed";
  for (const undoing of read) answers.set(undoing, noneIsNoticed ? "unnoticed" : await trials.answerFor([undoing]));
  for (const undoing of read.filter((one) => answers.get(one) === "noticed")) {
    for (const part of await partsOf(context, undoing)) {
      if ((await trials.answerFor([part])) === "unnoticed") answers.set(part, "unnoticed");
    }
  }

  const findings: Findings = { grounds: [], questions: [] };
  for (const [{ file, hunks }, answer] of answers) {
    const lines = hunks?.flatMap(linesOfHunk);
    const why = "a test fails when the edit is undone";
    if (answer === "noticed") findings.grounds.push({ path: pathOf(file), lines, status: "tested", why });
    else findings.questions.push({ kind: "unchecked", file, lines, message: MESSAGES[answer] });
  }
  return findings;
}

/** The hunks that could matter, if they are several and few. */
async function partsOf({ change }: SandboxContext, { file, hunks }: Undoing): Promise<Undoing[]> {
  const all = hunks ?? (await change.hunks(file));
  const [path, after] = [pathOf(file), await change.sources.head.text(file.to)];
  // A manifest's hunks mostly name releases, which no test notices.
  if (after === undefined || isManifest(path)) return [];
  const tests = await testRangesOf({ path, text: after });
  const isOfTests = (hunk: Hunk): boolean =>
    linesOfHunk(hunk).every((line) => tests.some(([first, last]) => first <= line && line <= last));
  const ofProgram = all.filter((hunk) => !isOfTests(hunk));
  const parts = hunksThatMatter(after, ofProgram, (before) => whyEditIsInert({ path, before, after }));
  return parts.length > 1 && parts.length <= MAX_HUNKS ? parts.map((hunk) => ({ file, hunks: [hunk] })) : [];
}

class Trials {
  readonly #runs: MutantRuns;
  readonly #deadline: number;
  #runsLeft: number;

  constructor(
    private readonly context: SandboxContext,
    private readonly steps: JudgedStep[],
  ) {
    const { mutants, budget_s } = context.rules.strength;
    this.#runs = new MutantRuns(context, steps, "undo");
    this.#deadline = performance.now() + budget_s * 1000;
    this.#runsLeft = Math.max(MAX_RUNS, mutants);
  }

  async mayNotice(undoing: Undoing): Promise<boolean> {
    const edits = await this.#editsFor([undoing]);
    return this.steps.some((judged) => mayAffect(this.context.rules, judged, edits));
  }

  /**
   * The rest of the change, as edits of the base, which give the same tree as these undoings. Where all tests read an
   * undone file, as they do their settings, only those that the rest affects then have to run. Undefined otherwise.
   */
  restOfChange(undoings: Undoing[]): Edits | undefined {
    const { change } = this.context;
    const isReadByAll = ({ file }: Undoing): boolean =>
      this.steps.some(({ head }) => head.reads?.testsOpening(pathOf(file)) === undefined);
    const isWholeFile = ({ hunks, file }: Undoing): boolean => !hunks && !mayHoldTests(pathOf(file));
    const hasSoundBase = ({ step, base }: JudgedStep): boolean =>
      base?.reads !== undefined && isGreen(base) && !step.onBase;
    if (!undoings.every(isWholeFile) || !undoings.some(isReadByAll) || !this.steps.every(hasSoundBase))
      return undefined;
    const undone = new Set(undoings.map(({ file }) => file));
    const others = change.changes.filter((file) => !undone.has(file));
    const rest = change.filesOf(
      "head",
      others.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()),
    );
    return needsInstall(this.context.rules, rest) ? undefined : rest;
  }

  async answerFor(undoings: Undoing[]): Promise<Answer> {
    if (this.#runsLeft-- <= 0 || performance.now() > this.#deadline) return "untried";
    const fate = await this.#fateOf(await this.#editsFor(undoings), this.restOfChange(undoings));
    if (fate === "unclear") return fate;
    // Tests that no longer compile have noticed too.
    return fate === "survived" ? "unnoticed" : "noticed";
  }

  async #fateOf(edits: Edits, rest: Edits | undefined): Promise<Fate> {
    const [path = "", ...others] = edits.keys();
    if (others.length === 0 && (await this.#runs.fateNearby(path, { edits })) === "caught") return "caught";
    // A failure there may be for another reason, such as git's index, so it has to show on the change too.
    if (rest && (await this.#runs.fateOfEdits(rest, { side: "base" })) === "survived") return "survived";
    // What the policy names as the install's input acts through the install, so one run after that mostly says all.
    const isInstallInput =
      this.context.rules.bootstrap?.inputs !== undefined && needsInstall(this.context.rules, edits);
    const reinstalled = isInstallInput ? await this.#runs.fateOfEdits(edits, { rebuild: true }) : undefined;
    if (reinstalled === "caught" || reinstalled === "survived") return reinstalled;
    const fate = await this.#runs.fateOfEdits(edits);
    if (fate !== "survived" || isInstallInput || !needsInstall(this.context.rules, edits)) return fate;
    // The tests may have loaded the copy that bootstrap made. That an install misses a file shows nothing about it.
    return (await this.#runs.fateOfEdits(edits, { rebuild: true })) === "caught" ? "caught" : fate;
  }

  async #editsFor(undoings: Undoing[]): Promise<Edits> {
    const { change } = this.context;
    const edits = new Map();
    for (const { file, hunks } of undoings) {
      const path = pathOf(file);
      const after = { path, text: (await change.sources.head.text(path)) ?? "" };
      const holdsTests = mayHoldTests(path) && file.from === file.to && !(await change.unread(file));
      if (hunks || holdsTests) {
        const text = withoutHunks(after.text, hunks ?? (await change.hunks(file)));
        // The tests inside the file stay as the change has them, or they would agree with the old code.
        const kept = holdsTests ? await withTestsOf(after, { path, text }) : undefined;
        edits.set(path, await change.sources.head.fileWith(path, kept ?? text));
      } else for (const edit of change.filesOf("base", [file.from ?? [], file.to ?? []].flat())) edits.set(...edit);
    }
    return edits;
  }
}
