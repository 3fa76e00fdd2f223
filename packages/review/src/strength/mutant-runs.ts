import type { Rules } from "@veto/core";
import { matcherOf } from "@veto/globs";
import { countOf, isBuildFailure } from "@veto/reports";
import type { Mutant } from "@veto/syntax";
import { type Edits, hitLimit, type Run } from "@veto/workspace";
import { type Plan, repeatOne } from "../blame/repeats.ts";
import type { StepToRun } from "../blame/runs.ts";
import { anyRan } from "../blame/verdict.ts";
import type { SandboxContext } from "../checks/check.ts";
import { finderOf } from "../compare/finder.ts";
import type { SharedRequest } from "../shards/runners.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { selecting } from "../steps/select.ts";
import { runsIn } from "./hosts.ts";

/** `unbuilt` if the edited code did not compile, and `unclear` if the run failed for a reason that says nothing of it. */
export type Fate = "caught" | "survived" | "unbuilt" | "unclear";

interface Trial {
  edits: Edits | undefined;
  /** Bootstrap runs again on the edited tree. */
  rebuild?: boolean | undefined;
}

/** A mutant that loops for ever is stopped after so many times the run of the change. */
const PATIENCE = { factor: 4, atLeastS: 10 };
const COVERAGE_FLOOR = /coverage.{0,80}(threshold|not met|not reached|fail-under)/i;

/** Whether bootstrap could have installed or compiled a copy of the file, which an edit of the file does not reach. */
export function isSeenByBootstrap({ bootstrap }: Rules, path: string): boolean {
  return bootstrap !== undefined && (bootstrap.inputs === undefined || matcherOf(bootstrap.inputs)(path));
}

/** Runs the tests on broken copies of the change: those that load the mutated file where that is known, and otherwise all. */
export class MutantRuns {
  /** By file. Undefined where the whole suite has to run. */
  readonly #selections = new Map<string, Promise<Selection | undefined>>();
  readonly #baselines = new Map<string, Promise<boolean>>();

  constructor(
    private readonly context: SandboxContext,
    private readonly steps: JudgedStep[],
    private readonly label: "mutant" | "undo",
  ) {}

  /** How many mutants could run at once now. */
  async width(): Promise<number> {
    return Math.max(1, ...(await Promise.all(this.steps.map(({ step }) => this.context.runners.countFor(step)))));
  }

  /** With `isThorough`, it survives only if it survives every whole suite. */
  async fateOf(mutant: Mutant, { isThorough, rebuild }: { isThorough: boolean; rebuild: boolean }): Promise<Fate> {
    const { head } = this.context.change.sources;
    const { path, start, end, replacement } = mutant;
    const text = (await head.text(path)) ?? "";
    const edits = new Map([[path, await head.fileWith(path, text.slice(0, start) + replacement + text.slice(end))]]);
    if (!this.#selections.has(path)) this.#selections.set(path, this.#select(path));
    const selection = await this.#selections.get(path);
    const fate = selection && (await this.#run(selection.judged, selection.step, { edits, rebuild }));
    return fate && (fate !== "survived" || !isThorough) ? fate : this.fateOfEdits(edits, { rebuild });
  }

  /** Under every whole suite that could notice them. */
  async fateOfEdits(edits: Edits, { rebuild = false } = {}): Promise<Fate> {
    for (const judged of this.steps.filter(({ head }) => rebuild || (head.reads?.wouldNotice(edits) ?? true))) {
      const fate = await this.#run(judged, judged.step, { edits, rebuild });
      if (fate !== "survived") return fate;
    }
    return "survived";
  }

  async #select(path: string): Promise<Selection | undefined> {
    // Where the step's run has shown which tests open the file, only those run anyway.
    const steps = this.steps.filter(({ step, head }) => step.select !== undefined && !head.reads?.testsOpening(path));
    for (const judged of steps) {
      const hasRun = runsIn(this.context, judged);
      const files: string[] = [];
      for (const file of await this.context.testSide.importers.head.testsLoading(path))
        if (await hasRun(file)) files.push(file);
      const step = selecting(judged.step, files);
      if (!step) continue;
      // Files that fail alone, or that `select` cannot run, would seem to catch every mutant.
      const passes =
        this.#baselines.get(step.run) ??
        this.#run(judged, step, { edits: undefined }).then((fate) => fate === "survived");
      this.#baselines.set(step.run, passes);
      if (await passes) return { judged, step };
    }
    return undefined;
  }

  async #run({ head }: JudgedStep, step: StepToRun, { edits, rebuild }: Trial): Promise<Fate> {
    const { runs, runners } = this.context;
    const timeout_s = Math.min(step.timeout_s, Math.max(PATIENCE.atLeastS, (PATIENCE.factor * head.durationMs) / 1000));
    const runWith = (files: Edits | undefined, seconds: number): Promise<Run> => {
      const limited = { ...step, timeout_s: seconds, coverage: undefined };
      // The control has to really run, and a rerun is never taken from an earlier result.
      const request = { side: "head", label: edits && !files ? "rerun" : this.label } as const;
      if (!rebuild && canBeShared(files)) return runners.run(limited, { ...request, edits: files });
      return runs.run(limited, { ...request, edits: files, rebuild });
    };
    const run = await runWith(edits, timeout_s);
    if (!hitLimit(run) || !edits) return fateIn(run, head);
    // A slow machine would catch every mutant, so the unbroken code has to keep the same limit, here and now.
    const keepsLimit = async (): Promise<boolean> => !hitLimit(await runWith(undefined, timeout_s));
    const control: Plan = (side, { base }) => side === "base" && base?.passed === 0 && base.failed === 0;
    if ((await repeatOne(keepsLimit, control)) !== "unproven") return "caught";
    const patient = await runWith(edits, step.timeout_s);
    return hitLimit(patient) ? "unclear" : fateIn(patient, head);
  }
}

interface Selection {
  judged: JudgedStep;
  step: StepToRun;
}

/** Another worker can be sent new contents, but no removal and no file of the base. */
function canBeShared(edits: Edits | undefined): edits is SharedRequest["edits"] {
  return [...(edits?.values() ?? [])].every((edit) => edit !== undefined && "bytes" in edit);
}

export function fateIn(run: Run, unmutated: Run): Fate {
  if (hitLimit(run)) return "caught";
  if (run.ending === "blocked")
    return run.serviceFailure || (run.blockedBy ?? "bootstrap") === "bootstrap" ? "unclear" : "unbuilt";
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
  return showsBuildFailure && !isBuildFailure(unmutated.log.toString()) ? "unbuilt" : "caught";
}
