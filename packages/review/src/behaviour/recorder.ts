import { type ChangedFile, type Program, wiringFor } from "@veto/behaviour";
import { type Edits, hitLimit, type Run } from "@veto/workspace";
import type { StepToRun } from "../blame/runs.ts";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { filesReportedBy, selecting } from "../steps/select.ts";
import { testPathsOf } from "../steps/test-files.ts";
import { nearestTests } from "../strength/nearest-tests.ts";
import { type Probes, programProbes } from "../strength/probes.ts";
import { editsFrom, withGuest, withPatience } from "./test-runs.ts";

/** A step, and those of its test files that load the changed code. With none, all of it has to run. */
export interface Tester {
  judged: JudgedStep;
  nearest: string[];
  /** They run only if the nearest leave some changed code unreached. */
  further: string[];
}

/** Of the test files that load one changed file. Under `isolated`, each costs a process. */
const FILES = { nearest: 12, nearestIsolated: 3, all: 24 };

/** The steps whose tests import these files. If none do, all steps that may read them. */
export async function testersOf(
  context: SandboxContext,
  steps: JudgedStep[],
  changed: ChangedFile[],
): Promise<Tester[]> {
  const { base, head } = context.change.sources;
  const paths = changed.flatMap((file) => file.head?.path ?? []);
  const testers: Tester[] = [];
  for (const judged of steps) {
    const most = judged.step.isolated ? FILES.nearestIsolated : FILES.nearest;
    const isNear = (file: string, place: number): boolean => place < most || base.hashOf(file) !== head.hashOf(file);
    const loading: string[][] = [];
    for (const path of paths) {
      const importing = await nearestTests(context, judged, path);
      const files = importing.length > 0 ? importing : judged.head.reads?.testsOpening(path)?.toSorted();
      loading.push(files?.slice(0, FILES.all) ?? []);
    }
    const nearest = new Set(loading.flatMap((files) => files.filter(isNear)));
    const further = new Set(loading.flat().filter((file) => !nearest.has(file)));
    testers.push({ judged, nearest: [...nearest], further: [...further] });
  }
  const some = testers.filter(({ nearest }) => nearest.length > 0);
  const mayRead = ({ judged }: Tester): boolean => paths.some((path) => judged.head.reads?.opened(path) ?? true);
  return some.length > 0 ? some : testers.filter(mayRead);
}

/** Records the calls that the tests make of one program. Its runs carry the probes, and the first may carry canaries. */
export class Recorder {
  readonly #recordings: string[] = [];
  /** The steps whose nearest files have run. */
  readonly #begun = new Set<JudgedStep>();
  /** The steps that have run whole. */
  readonly #done = new Set<JudgedStep>();

  constructor(
    private readonly context: SandboxContext,
    readonly program: Program,
    private readonly testers: Tester[],
  ) {}

  /** Runs a step's nearest files together with the test files in `canaries`. Undefined if it has none. */
  async carry(judged: JudgedStep, canaries: Edits): Promise<Run | undefined> {
    const { nearest = [] } = this.testers.find((tester) => tester.judged === judged) ?? {};
    if (nearest.length === 0) return undefined;
    const { sources } = await wiringFor(this.program);
    if ([...canaries.keys()].some((path) => sources.has(path))) return undefined;
    const step = selecting(judged.step, [...nearest, ...canaries.keys()]) ?? judged.step;
    const run = await this.#run(judged, step, await programProbes(this.context), canaries);
    // A runner may stop at the first canary.
    const reported = filesReportedBy(run);
    const isComplete = reported.has(undefined) || nearest.every((file) => reported.has(file));
    if (run.collected?.length && (isComplete || hitLimit(run))) this.#keep(judged, step, run);
    return run;
  }

  /** Runs what is left to run, and gives all recordings. */
  async finish(): Promise<string[]> {
    const probes = await programProbes(this.context);
    for (const { judged, nearest } of this.testers) {
      if (!this.#begun.has(judged)) await this.#record(judged, selecting(judged.step, nearest) ?? judged.step, probes);
    }
    const own = new Set(this.program.changedModules("head").map(({ path }) => path));
    for (const { judged, further } of this.testers) {
      const open = probes.pathsUnreached().filter((path) => own.has(path));
      if (open.length === 0 || further.length === 0 || this.#done.has(judged)) continue;
      // The probes need a run of all that is left, so where that is not much more, one run serves both.
      const rest = probes.restOf(judged, open);
      const isSmall = rest && (rest.selected ?? testPathsOf(this.context, rest)).length <= FILES.all;
      const step = isSmall ? rest : selecting(judged.step, further);
      if (step) await this.#record(judged, step, probes);
    }
    return this.#recordings;
  }

  async #record(judged: JudgedStep, step: StepToRun, probes: Probes): Promise<void> {
    const run = await this.#run(judged, step, probes);
    // A build may object to the probes.
    const isHindered = !run.collected?.length && probes.edits.size > 0 && run.unexplained && !hitLimit(run);
    this.#keep(judged, step, isHindered ? await this.#run(judged, step) : run);
  }

  #keep(judged: JudgedStep, { selected }: StepToRun, { collected = [] }: Run): void {
    this.#recordings.push(...collected);
    this.#begun.add(judged);
    if (!selected) this.#done.add(judged);
  }

  async #run(judged: JudgedStep, step: StepToRun, probes?: Probes, canaries: Edits = new Map()): Promise<Run> {
    const { context } = this;
    const { sources, files } = await wiringFor(this.program, probes?.texts);
    const edits = new Map([...(await editsFrom(context, sources)), ...canaries]);
    const request = { label: canaries.size > 0 ? "canary" : "record", edits, ...withGuest(files) };
    const patient = withPatience({ ...judged, step });
    return probes
      ? probes.run(context, { ...judged, step: patient }, request)
      : context.runs.run(patient, { ...request, side: "head" });
  }
}
