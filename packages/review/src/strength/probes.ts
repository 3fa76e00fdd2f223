// Which changed blocks the tests run. Each block gets a probe, which notes its number in a file when it is reached.
import { randomBytes } from "node:crypto";
import { runsTests } from "@veto/core";
import { type Block, blocksRun, type EditedFile, type Probed, probe } from "@veto/syntax";
import type { Edits, Run, RunRequest } from "@veto/workspace";
import { oncePerChange } from "../account/once.ts";
import { programFiles } from "../account/program.ts";
import type { StepToRun } from "../blame/runs.ts";
import type { RepositoryContext, SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { selecting } from "../steps/select.ts";
import { fateIn, isSeenByBootstrap } from "./mutant-runs.ts";

/** `unknown` where the block has no probe, or the probes kept the tests from running as they do. */
export type Reach = "runs" | "never" | "unknown";

export class Probes {
  readonly blocks: Block[];
  readonly unread: Probed["unread"];
  /** The sources with their probes. */
  readonly texts: ReadonlyMap<string, string>;
  /** The files that the tests load only as the copy that bootstrap makes. */
  readonly installed = new Set<string>();
  readonly #hits = new Set<number>();
  readonly #doubted = new Set<string>();
  /** By step: the test files that have run with the probes, and have passed as they do without. */
  readonly #heard = new Map<string, Set<string>>();
  /** The steps that have done so as a whole. */
  readonly #heardWhole = new Set<string>();

  private constructor(
    { blocks, unread, texts }: Probed,
    readonly edits: Edits,
    private readonly log: string,
  ) {
    this.blocks = blocks;
    this.unread = unread;
    this.texts = texts;
  }

  static async plant({ change }: RepositoryContext, files: EditedFile[]): Promise<Probes> {
    const log = `/tmp/veto-${randomBytes(8).toString("hex")}`;
    const probed = await probe(files, log);
    const edits = new Map();
    for (const [path, text] of probed.texts) edits.set(path, await change.sources.head.fileWith(path, text));
    return new Probes(probed, edits, log);
  }

  reachOf({ id, path, hasProbe }: Block): Reach {
    if (this.#hits.has(id)) return "runs";
    return hasProbe && !this.#doubted.has(path) ? "never" : "unknown";
  }

  /** The files with changed code that needs a test, and that no run has reached yet. */
  pathsUnreached(): string[] {
    const isWanted = ({ kind, change, exempt }: Block): boolean => kind !== "file" && change !== "same" && !exempt;
    return this.#pathsOpenAmong(this.blocks.filter(isWanted));
  }

  /** The part of a step that could still reach these files, if any: those of its test files that open them, or else all of it. */
  restOf({ step, head: { reads } }: JudgedStep, paths: string[]): StepToRun | undefined {
    if (this.#heardWhole.has(step.name)) return undefined;
    const opening = paths.map((path) => reads?.testsOpening(path));
    if (!opening.every((files) => files !== undefined)) return step;
    const [all, heard] = [opening.flat(), this.#heard.get(step.name)];
    const rest = all.filter((file) => !heard?.has(file));
    return all.length > 0 && rest.length === 0 ? undefined : (selecting(step, rest, Number.POSITIVE_INFINITY) ?? step);
  }

  /** Runs a step with the probes and the request's own edits, and notes which blocks it reaches. */
  async run({ runs }: SandboxContext, { step, head }: JudgedStep, request: Omit<RunRequest, "side">): Promise<Run> {
    const { log } = this;
    // The notes lie outside the tree, where no test comes upon them, so they leave the sandbox at the end of the log.
    const command = `: > ${log}; (\n${step.run}\n); set -- $?; { echo ${log}; sort -u ${log}; rm -f ${log}; } >&2; exit $1`;
    const edits = new Map([...this.edits, ...(request.edits ?? [])]);
    const run = await runs.run({ ...step, run: command, coverage: undefined }, { ...request, side: "head", edits });
    const start = run.log.lastIndexOf(`${log}\n`);
    if (start < 0) return run.ending === "exited" ? { ...run, ending: "blocked" } : run;
    for (const id of blocksRun(run.log.subarray(start).toString())) this.#hits.add(id);
    if (!step.selected && fateIn(run, head) === "survived") this.#heardWhole.add(step.name);
    const [passes, wanted] = [passesByFile(run), passesByFile(head)];
    const heard = [...passes].flatMap(([file, count]) => (count >= (wanted.get(file) ?? 0) ? file : []));
    this.#heard.set(step.name, new Set([...(this.#heard.get(step.name) ?? []), ...(run.unexplained ? [] : heard)]));
    return { ...run, log: run.log.subarray(0, start) };
  }

  /** Runs what it takes to know the reach of these blocks. */
  async settle(context: SandboxContext, steps: JudgedStep[], wanted: Block[]): Promise<void> {
    const open = (): string[] => this.#pathsOpenAmong(wanted);
    const disturbed = new Set<string>();
    for (const judged of steps.toSorted((a, b) => Number(runsTests(b.step)) - Number(runsTests(a.step)))) {
      const paths = open().filter((path) => judged.head.reads?.wouldNotice(this.#editOf(path)) ?? true);
      const step = paths.length > 0 && this.restOf(judged, paths);
      if (!step) continue;
      const run = await this.run(context, { ...judged, step }, { label: "probe" });
      // A linter may well object to a probe.
      if (runsTests(judged.step) && fateIn(run, judged.head) !== "survived")
        for (const path of paths) disturbed.add(path);
    }
    await this.#tryInstalledCopies(context, steps, open);
    for (const path of open()) {
      // Code that runs in a browser cannot write a file, and then no probe at all is heard.
      const mayBeMute = this.#hits.size === 0 && (await isImportedByTests(context, steps, path));
      if (disturbed.has(path) || mayBeMute) this.#doubted.add(path);
    }
  }

  async #tryInstalledCopies(context: SandboxContext, steps: JudgedStep[], open: () => string[]): Promise<void> {
    const isSilent = (path: string): boolean =>
      !this.blocks.some((block) => block.path === path && this.#hits.has(block.id));
    const silent = open().filter((path) => isSeenByBootstrap(context.rules, path) && isSilent(path));
    for (const judged of steps.filter(({ step }) => runsTests(step))) {
      if (silent.some(isSilent)) await this.run(context, judged, { label: "probe", rebuild: true });
    }
    for (const path of silent) if (!isSilent(path)) this.installed.add(path);
  }

  #pathsOpenAmong(blocks: Block[]): string[] {
    return [...new Set(blocks.filter(({ id, hasProbe }) => hasProbe && !this.#hits.has(id)).map(({ path }) => path))];
  }

  #editOf(path: string): Edits {
    return new Map([[path, this.edits.get(path)]]);
  }
}

/** The probes in the program's changed files, which the runs of the canary and the recorder carry too. */
export const programProbes = oncePerChange(async (context: RepositoryContext) =>
  Probes.plant(context, await programFiles(context)),
);

function passesByFile({ report }: Run): Map<string, number> {
  const passes = new Map<string, number>();
  for (const { file, passed } of report?.value?.values() ?? []) {
    if (file !== undefined) passes.set(file, (passes.get(file) ?? 0) + passed);
  }
  return passes;
}

async function isImportedByTests({ testSide }: SandboxContext, steps: JudgedStep[], path: string): Promise<boolean> {
  const mayBeRead = steps.some(({ head }) => head.reads?.opened(path) ?? true);
  return mayBeRead && (await testSide.importers.head.testsLoading(path)).some((test) => test !== path);
}
