import { countOf, isBuildFailure } from "@veto/reports";
import type { Mutant } from "@veto/syntax";
import { hitLimit, type Run } from "@veto/workspace";
import { type Plan, repeatOne } from "../blame/repeats.ts";
import type { StepToRun } from "../blame/runs.ts";
import { anyRan } from "../blame/verdict.ts";
import type { SandboxContext } from "../checks/check.ts";
import { finderOf } from "../compare/finder.ts";
import type { SharedRequest } from "../shards/runners.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { selecting } from "../steps/select.ts";
import { runsIn } from "./hosts.ts";

type Edits = SharedRequest["edits"];

export type Fate = "caught" | "survived" | "unbuilt";

/** A mutant that loops for ever is stopped after so many times the run of the change. */
const PATIENCE = { factor: 4, atLeastS: 10 };
const COVERAGE_FLOOR = /coverage.{0,80}(threshold|not met|not reached|fail-under)/i;

/** Runs the tests on mutants: those that load the mutated file if `select` can run them alone, and otherwise all. */
export class MutantRuns {
  /** By file. Undefined where the whole suite has to run. */
  readonly #selections = new Map<string, Promise<Selection | undefined>>();
  readonly #baselines = new Map<string, Promise<boolean>>();

  constructor(
    private readonly context: SandboxContext,
    private readonly steps: JudgedStep[],
  ) {}

  /** How many mutants could run at once now. */
  async width(): Promise<number> {
    return Math.max(1, ...(await Promise.all(this.steps.map(({ step }) => this.context.runners.countFor(step)))));
  }

  /** With `isThorough`, it survives only if it survives every whole suite. */
  async fateOf(mutant: Mutant, text: string, isThorough: boolean): Promise<Fate> {
    const { path, start, end, replacement } = mutant;
    const bytes = Buffer.from(text.slice(0, start) + replacement + text.slice(end));
    const edits: Edits = new Map([[path, { bytes, executable: this.context.change.sources.head.isExecutable(path) }]]);
    if (!this.#selections.has(path)) this.#selections.set(path, this.#select(path));
    const selection = await this.#selections.get(path);
    const fate = selection && (await this.#run(selection.judged, selection.step, edits));
    if (fate && (fate !== "survived" || !isThorough)) return fate;
    for (const judged of this.steps) {
      const whole = await this.#run(judged, judged.step, edits);
      if (whole !== "survived") return whole;
    }
    return "survived";
  }

  async #select(path: string): Promise<Selection | undefined> {
    for (const judged of this.steps.filter(({ step }) => step.select !== undefined)) {
      const hasRun = runsIn(this.context, judged);
      const files: string[] = [];
      for (const file of await this.context.testSide.importers.head.testsLoading(path))
        if (await hasRun(file)) files.push(file);
      const step = selecting(judged.step, files);
      if (!step) continue;
      // Files that fail alone, or that `select` cannot run, would seem to catch every mutant.
      const passes =
        this.#baselines.get(step.run) ?? this.#run(judged, step, undefined).then((fate) => fate === "survived");
      this.#baselines.set(step.run, passes);
      if (await passes) return { judged, step };
    }
    return undefined;
  }

  async #run({ head }: JudgedStep, step: StepToRun, edits: Edits): Promise<Fate> {
    const timeout_s = Math.min(step.timeout_s, Math.max(PATIENCE.atLeastS, (PATIENCE.factor * head.durationMs) / 1000));
    const runWith = (files: Edits, seconds: number): Promise<Run> =>
      this.context.runners.run(
        { ...step, timeout_s: seconds, coverage: undefined },
        { side: "head", label: "mutant", edits: files },
      );
    const run = await runWith(edits, timeout_s);
    if (!hitLimit(run) || !edits) return fateIn(run, head);
    // A slow machine would catch every mutant, so the unbroken code has to keep the same limit, here and now.
    const keepsLimit = async (): Promise<boolean> => !hitLimit(await runWith(undefined, timeout_s));
    const control: Plan = (side, { base }) => side === "base" && base?.passed === 0 && base.failed === 0;
    if ((await repeatOne(keepsLimit, control)) !== "unproven") return "caught";
    const patient = await runWith(edits, step.timeout_s);
    return hitLimit(patient) ? "unbuilt" : fateIn(patient, head);
  }
}

interface Selection {
  judged: JudgedStep;
  step: StepToRun;
}

function fateIn(run: Run, unmutated: Run): Fate {
  if (hitLimit(run)) return "caught";
  const [results, before] = [run.report?.value, unmutated.report?.value];
  const find = before && finderOf(before);
  const failing = [...(results?.values() ?? [])].filter(
    (test) => test.failed > (find?.(test)?.failed ?? 0) && !find?.(test)?.flaky,
  );
  if (failing.some(({ standIn }) => standIn !== "setup")) return "caught";
  const log = run.log.toString();
  const isGreen = failing.length === 0 && (!run.report || anyRan(results));
  if (isGreen && (!run.unexplained || (results && countOf(results, "passed") > 0 && COVERAGE_FLOOR.test(log))))
    return "survived";
  const showsBuildFailure = isBuildFailure([log, ...failing.map(({ excerpt }) => excerpt)].join("\n"));
  return run.ending === "blocked" || (showsBuildFailure && !isBuildFailure(unmutated.log.toString()))
    ? "unbuilt"
    : "caught";
}
