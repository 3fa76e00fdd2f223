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
  /** The files that the tests load only as the copy that bootstrap makes. */
  readonly installed = new Set<string>();
  readonly #hits = new Set<number>();
  readonly #doubted = new Set<string>();

  private constructor(
    { blocks, unread }: Probed,
    readonly edits: Edits,
    private readonly log: string,
  ) {
    this.blocks = blocks;
    this.unread = unread;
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

  /** Runs a step with the probes and the request's own edits, and notes which blocks it reaches. */
  async run({ runs }: SandboxContext, step: StepToRun, request: Omit<RunRequest, "side">): Promise<Run> {
    const { log } = this;
    // The notes lie outside the tree, where no test comes upon them, so they leave the sandbox at the end of the log.
    const command = `: > ${log}; (\n${step.run}\n); set -- $?; { echo ${log}; sort -u ${log}; rm -f ${log}; } >&2; exit $1`;
    const edits = new Map([...this.edits, ...(request.edits ?? [])]);
    const run = await runs.run({ ...step, run: command, coverage: undefined }, { ...request, side: "head", edits });
    const start = run.log.lastIndexOf(`${log}\n`);
    if (start < 0) return run.ending === "exited" ? { ...run, ending: "blocked" } : run;
    for (const id of blocksRun(run.log.subarray(start).toString())) this.#hits.add(id);
    return { ...run, log: run.log.subarray(0, start) };
  }

  /** Runs what it takes to know the reach of these blocks. */
  async settle(context: SandboxContext, steps: JudgedStep[], wanted: Block[]): Promise<void> {
    const open = (): string[] => [
      ...new Set(wanted.filter((block) => this.reachOf(block) !== "runs" && block.hasProbe).map(({ path }) => path)),
    ];
    const disturbed = new Set<string>();
    for (const judged of steps.toSorted((a, b) => Number(runsTests(b.step)) - Number(runsTests(a.step)))) {
      const paths = open().filter((path) => judged.head.reads?.wouldNotice(this.#editOf(path)) ?? true);
      if (paths.length === 0) continue;
      const run = await this.run(context, stepReaching(judged, paths), { label: "probe" });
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
    for (const { step } of steps.filter((judged) => runsTests(judged.step))) {
      if (silent.some(isSilent)) await this.run(context, step, { label: "probe", rebuild: true });
    }
    for (const path of silent) if (!isSilent(path)) this.installed.add(path);
  }

  #editOf(path: string): Edits {
    return new Map([[path, this.edits.get(path)]]);
  }
}

/** The probes in the program's changed files, which the canary's run carries too. */
export const programProbes = oncePerChange(async (context: RepositoryContext) =>
  Probes.plant(context, await programFiles(context)),
);

/** Only the test files that open these, where the step's own run has shown which do. */
function stepReaching({ step, head: { reads } }: JudgedStep, paths: string[]): StepToRun {
  const files = paths.map((path) => reads?.testsOpening(path));
  return (files.every((some) => some !== undefined) && selecting(step, files.flat(), Number.POSITIVE_INFINITY)) || step;
}

async function isImportedByTests({ testSide }: SandboxContext, steps: JudgedStep[], path: string): Promise<boolean> {
  const mayBeRead = steps.some(({ head }) => head.reads?.opened(path) ?? true);
  return mayBeRead && (await testSide.importers.head.testsLoading(path)).some((test) => test !== path);
}
