import type { Rules } from "@veto/core";
import { matcherOf } from "@veto/globs";
import { countOf, isBuildFailure } from "@veto/reports";
import { edited, groupBy, type Mutant } from "@veto/syntax";
import { type Edits, hitLimit, type Run, type Side } from "@veto/workspace";
import type { StepToRun } from "../blame/runs.ts";
import { anyRan } from "../blame/verdict.ts";
import type { SandboxContext } from "../checks/check.ts";
import { failsAnew, finderOf } from "../compare/finder.ts";
import type { SharedRequest } from "../shards/runners.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { filesReportedBy, selecting } from "../steps/select.ts";
import { failingFast } from "./fail-fast.ts";
import { besideIt, nearestTests } from "./nearest-tests.ts";
import { Patience } from "./patience.ts";

/** `unbuilt` if the edited code did not compile, and `unclear` if the run failed for a reason that says nothing of it. */
export type Fate = "caught" | "survived" | "unbuilt" | "unclear";

export interface Trial {
  edits: Edits | undefined;
  /** The side that they are made on. Default: the change. */
  side?: Side | undefined;
  /** Bootstrap runs again on the edited tree. */
  rebuild?: boolean | undefined;
  /** The edits hold several mutants, and these lines of shell turn on one of them, or none. */
  switching?: { on: string; off: string } | undefined;
}

interface Nearby {
  judged: JudgedStep;
  files: string[];
}

/** So many test files get the first try, where several times as many load the mutated file, or the suite is large. */
const NEAR = { files: 2, among: 6, inSuiteOf: 16 };
const COVERAGE_FLOOR = /coverage.{0,80}(threshold|not met|not reached|fail-under)/i;

/** Whether bootstrap could have installed or compiled a copy of the file, which an edit of the file does not reach. */
export function isSeenByBootstrap({ bootstrap }: Rules, path: string): boolean {
  return bootstrap !== undefined && (bootstrap.inputs === undefined || matcherOf(bootstrap.inputs)(path));
}

export function needsInstall(rules: Rules, edits: Edits): boolean {
  return [...edits.keys()].some((path) => isSeenByBootstrap(rules, path));
}

/** Whether edits could alter what a step does on the change, as files that it reads or through the install. */
export function mayAffect(rules: Rules, { head }: JudgedStep, edits: Edits): boolean {
  return needsInstall(rules, edits) || (head.reads?.wouldNotice(edits) ?? true);
}

/** Runs the tests on broken copies of the change: those that load the mutated file where that is known, and otherwise all. */
export class MutantRuns {
  /** Whether each selection passes on the unbroken code, by its command. */
  readonly #baselines = new Map<string, Promise<boolean>>();
  readonly #patience = new Patience();
  readonly #nearby = new Map<string, Promise<Nearby | undefined>>();

  constructor(
    private readonly context: SandboxContext,
    private readonly steps: JudgedStep[],
    private readonly label: "mutant" | "undo",
  ) {}

  /** How many mutants could run at once now. */
  async width(): Promise<number> {
    return Math.max(1, ...(await Promise.all(this.steps.map(({ step }) => this.context.runners.countFor(step)))));
  }

  /** Under the few test files that are likeliest to notice an edit of `path`. Undefined where that would save nothing. */
  async fateNearby(path: string, trial: Trial): Promise<Fate | undefined> {
    const files = this.#nearby.get(path) ?? this.#filesNear(path);
    this.#nearby.set(path, files);
    const near = await files;
    return near && this.#fateUnder(near.judged, near.files, trial);
  }

  async #filesNear(path: string): Promise<Nearby | undefined> {
    for (const judged of this.steps.filter(({ step }) => step.select !== undefined)) {
      const files = await nearestTests(this.context, judged, path);
      const loading = judged.head.reads?.testsOpening(path) ?? files;
      const suite = filesReportedBy(judged.head);
      if (files.length > 0 && (loading.length >= NEAR.among || suite.size >= NEAR.inSuiteOf))
        return { judged, files: besideIt(path, files).slice(0, NEAR.files) };
    }
    return undefined;
  }

  /** Of mutants that do not overlap, all at once. With `isThorough`, they survive only if they survive every whole suite. */
  async fateOf(mutants: Mutant[], { isThorough, rebuild }: { isThorough: boolean; rebuild: boolean }): Promise<Fate> {
    const edits = await this.editsFor(mutants);
    const fate = await this.#fateByImports([...edits.keys()], { edits, rebuild });
    return fate && (fate !== "survived" || !isThorough) ? fate : this.fateOfEdits(edits, { rebuild });
  }

  /** Under the nearest tests that can be told. A test that resets its variables turns the mutant off, so surviving proves nothing. */
  async fateWhenSwitched(path: string, trial: Trial): Promise<Fate> {
    const fate = (await this.fateNearby(path, trial)) ?? (await this.#fateByImports([path], trial));
    return fate ?? this.fateOfEdits(trial.edits ?? new Map(), trial);
  }

  /** Under every whole suite that could notice them. */
  async fateOfEdits(edits: Edits, how: Omit<Trial, "edits"> = {}): Promise<Fate> {
    const { side = "head", rebuild, switching } = how;
    const trial = { ...how, edits };
    for (const judged of this.steps.filter((it) => rebuild || (it[side]?.reads?.wouldNotice(edits) ?? true))) {
      const fate = await this.#run(judged, judged.step, trial);
      if (fate === "caught" && switching && !(await this.#passesUnbroken(judged, judged.step, trial))) return "unclear";
      if (fate !== "survived") return fate;
    }
    return "survived";
  }

  async editsFor(mutants: Mutant[]): Promise<Edits> {
    const { head } = this.context.change.sources;
    const edits = new Map();
    for (const [path, own] of groupBy(mutants, (mutant) => [mutant.path])) {
      const replacements = own.map(({ start, end, replacement }) => ({ start, end, text: replacement }));
      const text = edited((await head.text(path)) ?? "", replacements);
      edits.set(path, await head.fileWith(path, text));
    }
    return edits;
  }

  /** Undefined unless imports lead from each file to tests of one step, and `select` can run those. */
  async #fateByImports(paths: string[], trial: Trial): Promise<Fate | undefined> {
    for (const judged of this.steps.filter(({ step }) => step.select !== undefined)) {
      // Where the step's run has shown which tests open the files, only those run anyway.
      if (paths.every((path) => judged.head.reads?.testsOpening(path))) continue;
      const loading: string[][] = [];
      for (const path of paths) loading.push(await nearestTests(this.context, judged, path));
      const fate = loading.every((files) => files.length > 0) && (await this.#fateUnder(judged, loading.flat(), trial));
      if (fate) return fate;
    }
    return undefined;
  }

  /** Undefined for files that fail alone, or that `select` cannot run, since they would seem to catch every mutant. */
  async #fateUnder(judged: JudgedStep, files: string[], trial: Trial): Promise<Fate | undefined> {
    const step = selecting(judged.step, files);
    if (!step || (await this.#baselines.get(baselineKey(step, trial))) === false) return undefined;
    const fate = await this.#run(judged, step, trial);
    if (fate === "survived" || (trial.switching && fate === "unbuilt")) return fate;
    return (await this.#passesUnbroken(judged, step, trial)) ? fate : undefined;
  }

  #passesUnbroken(judged: JudgedStep, step: StepToRun, trial: Trial): Promise<boolean> {
    const key = baselineKey(step, trial);
    const { edits, switching } = trial;
    const unbroken = switching ? { edits, switching: { ...switching, on: switching.off } } : { edits: undefined };
    const passes = this.#baselines.get(key) ?? this.#run(judged, step, unbroken).then((it) => it === "survived");
    this.#baselines.set(key, passes);
    return passes;
  }

  async #run(judged: JudgedStep, step: StepToRun, trial: Trial): Promise<Fate> {
    const { edits, side = "head", rebuild, switching } = trial;
    const [{ runs, runners }, { head }] = [this.context, judged];
    // An old failure or a flake would end the run before the tests that matter.
    const isSteady = [...(head.report?.value?.values() ?? [])].every(({ failed, flaky }) => failed === 0 && !flaky);
    const rewrite = (command: string): string => (switching?.on ?? "") + (isSteady ? failingFast(command) : command);
    const sharesBuilds = switching !== undefined;
    const runWith = (files: Edits | undefined, seconds: number): Promise<Run> => {
      const limited = { ...step, timeout_s: seconds, coverage: undefined };
      // The control has to really run, and a rerun is never taken from an earlier result.
      const request = { side: "head", label: edits && !files ? "rerun" : this.label, rewrite } as const;
      if (files && side === "base") return runs.run(limited, { ...request, side, edits: files });
      if (!rebuild && !sharesBuilds && canBeShared(files)) return runners.run(limited, { ...request, edits: files });
      return runs.run(limited, { ...request, edits: files, rebuild, sharesBuilds });
    };
    const unbroken = (seconds: number): Promise<Run> => runWith(undefined, seconds);
    const run = edits
      ? await this.#patience.run({ ...judged, step }, (seconds) => runWith(edits, seconds), unbroken)
      : await unbroken(step.timeout_s);
    return run ? fateIn(run, head) : "unclear";
  }
}

const baselineKey = ({ name, run }: StepToRun, { switching }: Trial): string => [name, Boolean(switching), run].join();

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
  const failing = [...(results?.values() ?? [])].filter((test) => failsAnew(test, find?.(test)));
  if (failing.some(({ standIn }) => standIn !== "setup")) return "caught";
  const log = run.log.toString();
  const isGreen = failing.length === 0 && (!run.report || anyRan(results));
  if (isGreen && (!run.unexplained || (results && countOf(results, "passed") > 0 && COVERAGE_FLOOR.test(log))))
    return "survived";
  const showsBuildFailure = isBuildFailure([log, ...failing.map(({ excerpt }) => excerpt)].join("\n"));
  return showsBuildFailure && !isBuildFailure(unmutated.log.toString()) ? "unbuilt" : "caught";
}
