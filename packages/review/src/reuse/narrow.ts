import { digestOf, stepsOf } from "@veto/core";
import type { Results } from "@veto/reports";
import { type Changes, hitLimit, type Run, type RunRequest, type Side, type Workspace } from "@veto/workspace";
import type { Change } from "../repository/change.ts";
import { filesReportedBy } from "../steps/select.ts";
import type { StepToRun } from "../steps/step-to-run.ts";
import { attribute } from "./attribute.ts";
import { chooseHidden } from "./choose.ts";
import { type Inputs, joinInputs } from "./inputs.ts";
import { namesItsFiles, resultsOfFiles, subtract, withKept } from "./merge.ts";
import type { Result } from "./store.ts";
import { whyHiddenMatter } from "./why-whole.ts";

/** A run of a step without some of its test files. */
export interface Narrowing {
  earlier: { run: Run; inputs: Inputs };
  changes: Changes;
  hidden: string[];
  /** The side that `earlier` is true of, if it is one of this review's. */
  anchor: Side | undefined;
}

/** A part of the suite can meet such a floor although the whole does not. */
const COVERAGE_FLOOR =
  /\bthresholds\b|coverageThreshold|check-?coverage|test-coverage-(?:lines|branches|functions)|--100\b/i;
/** It checks each test's types, which can come from a file that only another test loads. */
const CHECKS_TYPES = /\bts-jest\b/;
const SETTINGS = /(?:^|\/)(?:package\.json|\.[\w-]+rc(?:\.\w+)?|[^/]*\.config\.[^/]+)$/;

/**
 * Runs a step's own command on a tree from which the test files that a change cannot affect are removed. So the runner
 * still finds new tests by its own rules, and the rest of a compound command still runs.
 */
export class Narrower {
  /** Runs of an unedited side without some files. */
  readonly #parts = new Map<string, Run>();

  constructor(
    private readonly workspaces: Record<Side, Workspace>,
    private readonly change: Change,
    private readonly mayBeTest: (step: StepToRun, path: string) => boolean,
  ) {}

  /** Whether a step's test files may be told apart at all. */
  suits(step: StepToRun, side: Side): boolean {
    const isNeeded = stepsOf(this.workspaces[side].options.rules).some(({ needs }) => needs?.includes(step.name));
    return step.isolated && step.report !== undefined && !isNeeded;
  }

  inputsOf(step: StepToRun, side: Side, run: Run, hidden: readonly string[] = []): Inputs | undefined {
    const reported = new Set([...filesReportedBy(run)].filter((file) => file !== undefined));
    const files = { mayBe: (path: string) => this.mayBeTest(step, path), reported, hidden };
    const inputs = run.trace && attribute(run.trace, this.suits(step, side) ? files : undefined);
    for (const path of this.workspaces[side].readThroughInstall(side)) inputs?.shared.opened.add(path);
    return inputs;
  }

  /** Undefined if the step has to run whole, or would gain nothing. */
  async plan(
    step: StepToRun,
    { run, inputs }: Result,
    changes: Changes,
    anchor: Side | undefined,
  ): Promise<Narrowing | undefined> {
    const results = run.report?.value;
    if (!inputs || !results || step.coverage) return undefined;
    const hidden = chooseHidden(run, inputs, changes);
    if (hidden.length === 0 || (await this.#needsAllFiles(step, inputs))) return undefined;
    // To learn which results are whose, the files that run have to run on the anchor too.
    const runsTwice = !namesItsFiles(results, inputs);
    if (runsTwice && (anchor === undefined || 2 * hidden.length < inputs.tests.size)) return undefined;
    return { earlier: { run, inputs }, changes, hidden, anchor };
  }

  /** If the run turns out not to stand for a whole one, it gives the reason. */
  async run(step: StepToRun, request: RunRequest, narrowing: Narrowing): Promise<Result | string> {
    const { earlier, changes, hidden } = narrowing;
    const { side } = request;
    const run = await this.workspaces[side].run(step, { ...request, without: hidden, watch: true });
    // More tests would not have helped.
    if (hitLimit(run) || run.ending === "blocked" || (await this.#isBrokenByEdits(step, request, narrowing, run)))
      return { run: { ...run, trace: undefined } };
    const fresh = this.inputsOf(step, side, run, hidden);
    if (run.unexplained || !run.report?.value) return "a run without some failed, and no failed test explains why";
    if (!fresh) return "a run without some could not be watched";
    const joined = joinInputs(earlier.inputs, fresh, hidden);
    const why = whyHiddenMatter({ earlier: earlier.inputs, fresh, joined }, hidden, changes);
    if (why) return why;
    if (!request.edits?.size) this.#parts.set(keyOf(step, side, hidden), { ...run, trace: undefined });
    const kept = await this.#keptResults(step, request.label, narrowing);
    if (!kept) return "the report does not tell which results are whose";
    return { run: withKept(run, kept, hidden, earlier.run), inputs: joined };
  }

  /** The step on the base, with a run of this review for each file that the change's run has run. */
  async freshControl(step: StepToRun, label: string | undefined, narrowing: Narrowing): Promise<Run | undefined> {
    const part = await this.#partOn("base", step, label, narrowing.hidden);
    const kept = part.report?.value && !part.unexplained && (await this.#keptResults(step, label, narrowing));
    // A control with a failure runs again.
    if (part.exitCode !== 0) this.#parts.delete(keyOf(step, "base", narrowing.hidden));
    return kept ? { ...withKept(part, kept, narrowing.hidden, narrowing.earlier.run), cached: false } : undefined;
  }

  /** Whether edits of the code, and not the lack of some test files, have made a run fail as a whole, as by a crash. */
  async #isBrokenByEdits(step: StepToRun, request: RunRequest, narrowing: Narrowing, run: Run): Promise<boolean> {
    const { earlier, changes, hidden } = narrowing;
    const isCode = (path: string): boolean => !earlier.inputs.tests.has(path) && !changes.hasRemoved(path);
    if (!run.unexplained || !request.edits?.size || ![...request.edits.keys()].every(isCode)) return false;
    return !(await this.#partOn(request.side, step, "baseline", hidden)).unexplained;
  }

  async #keptResults(step: StepToRun, label: string | undefined, narrowing: Narrowing): Promise<Results | undefined> {
    const { earlier, hidden, anchor } = narrowing;
    const results = earlier.run.report?.value ?? new Map();
    if (namesItsFiles(results, earlier.inputs)) return resultsOfFiles(results, hidden);
    const part = anchor && (await this.#partOn(anchor, step, anchor === "base" ? label : "baseline", hidden));
    return part?.report?.value && !part.unexplained ? subtract(results, part.report.value) : undefined;
  }

  async #partOn(side: Side, step: StepToRun, label: string | undefined, hidden: string[]): Promise<Run> {
    const key = keyOf(step, side, hidden);
    const part = this.#parts.get(key) ?? (await this.workspaces[side].run(step, { side, label, without: hidden }));
    this.#parts.set(key, part);
    return part;
  }

  async #needsAllFiles({ run }: StepToRun, { shared }: Inputs): Promise<boolean> {
    const settings = [...shared.opened].filter((path) => SETTINGS.test(path));
    const texts = (await this.change.sources.head.read(settings)).map(({ text }) => text);
    return [run, ...texts].some((text) => COVERAGE_FLOOR.test(text) || CHECKS_TYPES.test(text));
  }
}

function keyOf({ name }: StepToRun, side: Side, hidden: string[]): string {
  return digestOf([name, side, hidden]);
}
