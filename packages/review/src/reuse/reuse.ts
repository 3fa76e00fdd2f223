import { checkNameOf, digestOf, stepsOf } from "@veto/core";
import { entryAt, type Tree } from "@veto/git";
import { blocked, isGreen, type Run, type Runnable, type RunRequest, type Side, type Workspace } from "@veto/workspace";
import type { Review } from "../options.ts";
import type { StepToRun, Variant } from "../steps/step-to-run.ts";
import { differenceBetween } from "./audit.ts";
import { Earlier, holds, type Lead, readsTheSame } from "./earlier.ts";
import { runEdited, type Unedited, withFewerBuilds } from "./edited.ts";
import { asReused } from "./merge.ts";
import type { Narrower, Narrowing } from "./narrow.ts";
import { failsAlike } from "./old-failures.ts";
import { countPasses, flakeMark, passesOfFile } from "./passes.ts";
import { describeReads } from "./step-reads.ts";
import { type Finding, ResultStore, type Scene } from "./store.ts";
import { whyAllDepend, withReason } from "./why-whole.ts";

/** With `fresh`, whatever may tell the two sides apart has to run in this review. */
export type Request = RunRequest & { fresh?: boolean | undefined };

/** A step on one side, once all that lies below it is known. */
interface Job {
  step: StepToRun;
  request: Request;
  /** Stands for the step and its surroundings. */
  key: string;
  scene: Scene;
  needed: Unedited["needed"];
}

/** With `isReused`, nothing ran. */
type Found = Finding & Job & { isReused?: boolean };

/** Raise it when what a result depends on is worked out in another way. */
const METHOD = 2;

const nameOf = (side: Side, { after = [], name }: Runnable): string =>
  [side, ...after.map((need) => need.name), name].join(" ");

/** Runs the policy's steps, and leaves out whatever an earlier run has shown and the change cannot affect. */
export class Reuse {
  readonly #store: ResultStore;
  readonly #earlier: Earlier;
  /** What this review has found of each step on each unedited side. */
  readonly #found = new Map<string, Found>();
  /** By step, where only some of its test files ran on the change. */
  readonly #narrowed = new Map<string, Narrowing>();
  /** Why a job has to run with all its test files, although an earlier run has told them apart. */
  readonly #whyWhole = new WeakMap<Job, string | undefined>();
  #isOn: Promise<boolean> | undefined;

  constructor(
    private readonly review: Review,
    private readonly workspaces: Record<Side, Workspace>,
    private readonly narrower: Narrower,
    /** Called for a step of which anything is reused on the change. */
    private readonly onReuse: (step: string) => void,
  ) {
    this.#store = new ResultStore(review);
    this.#earlier = new Earlier(this.#store, workspaces.base);
  }

  /** A rerun, a selection of files and any command that is not the policy's always run, and run as they are. */
  async run(asked: Runnable & Variant, request: Request): Promise<Run> {
    const { side, label, edits, scratch, rebuild, collect } = request;
    const workspace = this.workspaces[side];
    const own = scratch?.size || rebuild ? undefined : this.#policyStep(asked, side);
    const step = own && { ...own, timeout_s: asked.timeout_s, coverage: asked.coverage };
    if (edits?.size) {
      const found = asked.overlay ? undefined : this.#found.get(nameOf(side, asked));
      if (!found || !(await this.isAllowed())) return workspace.run(asked, request);
      const unedited = { own: found.result, needed: found.needed };
      if (!step) return workspace.run(asked, withFewerBuilds(workspace, request, unedited, asked.selected));
      return runEdited({ workspace, narrower: this.narrower }, step, request, unedited);
    }
    if (!step) return workspace.run(asked, request);
    const isItsCheck = label === checkNameOf(own) && asked.timeout_s === own.timeout_s && collect === undefined;
    return isItsCheck ? this.#runStep(step, request) : workspace.run(asked, request);
  }

  /** What is known of a step before it runs on the change: the share of it that has to, and how long all of it takes. */
  async forecast(step: StepToRun): Promise<{ share: number; wholeMs: number } | undefined> {
    const job = await this.#jobIfReusable(step);
    const lead = job && (await this.#nearest(job));
    if (!job || !lead) return undefined;
    const wholeMs = lead.result.run.durationMs;
    if (holds(lead)) return { share: 0, wholeMs };
    const hidden = (await this.#plan(job, lead))?.hidden.length ?? 0;
    return { share: 1 - hidden / (lead.result.inputs?.tests.size || 1), wholeMs };
  }

  /** Whether a run of the base, which the review needs anyway, could spare some of the change's. */
  async wouldLearnFromBase(step: StepToRun): Promise<boolean> {
    const { base, head } = this.workspaces;
    const job = this.narrower.suits(step, "head") && !step.coverage && (await this.#jobIfReusable(step));
    if (!job || base !== head || !base.options.base) return false;
    const lead = await this.#nearest(job);
    return !lead || !(lead.scene.tree === base.options.base.tree.hash || holds(lead));
  }

  /** Keeps a green run that was made in another way, for reviews whose base has this very tree. */
  async offer(step: StepToRun, run: Run): Promise<void> {
    const job = isGreen(run) && (await this.#jobIfReusable(step));
    if (job) await this.#store.keep(job.key, { result: { run }, scene: job.scene });
  }

  /** How often a test file, as the change has it, has passed in runs of the base's history before this review's. */
  async recordedPasses(step: StepToRun, file: string): Promise<number> {
    const base = this.#found.get(nameOf("base", step));
    if (!base || (await flakeMark(this.review, step.name, file).get())) return 0;
    const count = passesOfFile(base.result.passes, file, entryAt(this.#treeOf("head"), file)?.hash);
    return base.isReused ? count : Math.max(0, count - 1);
  }

  #policyStep(asked: Runnable, side: Side): StepToRun | undefined {
    const own = stepsOf(this.workspaces[side].options.rules).find(({ name }) => name === asked.name);
    const commandOf = ({ run, dir, env, report, services, after = [] }: Runnable): string =>
      digestOf([run, dir, env, report, services, after.map(({ name }) => name)]);
    return own && !asked.overlay && commandOf(own) === commandOf(asked) ? own : undefined;
  }

  async #runStep(step: StepToRun, request: Request): Promise<Run> {
    const { side, fresh } = request;
    const known = this.#found.get(nameOf(side, step));
    if (known && !fresh && isGreen(known.result.run)) return this.#described(known);
    if (known && side === "base" && !known.isReused && !known.result.run.cached && (await this.#failsAgain(known)))
      return this.#described(known);
    const job = await this.#prepare(step, request);
    if ("ending" in job) return job;
    const narrowing = fresh ? this.#narrowed.get(step.name) : undefined;
    const control = narrowing && (await this.narrower.freshControl(step, request.label, narrowing));
    if (control) return { ...control, reads: known && this.#described(known).reads };

    const mayReuse = !fresh && (await this.isAllowed());
    const reused = mayReuse ? await this.#reuseOrLearn(job) : undefined;
    const found = reused ?? (await this.#runWhole(job));
    const run = this.#described(found);
    if (side === "head" && run.cached) this.onReuse(step.name);
    if (side === "base" && mayReuse) this.review.options.onCache?.("base_result", run.cached === true);
    if (run.outputs) this.workspaces[side].adoptOutputs(side, step, run.outputs);
    if (!run.unexplained) this.#found.set(nameOf(side, step), found);
    if (!(await this.#isOnHere())) return run;
    await this.#store.keep(job.key, found);
    await this.#keepForBase(found);
    return run;
  }

  /** Gives a blocked run if the install or a needed step fails. */
  async #prepare(step: StepToRun, request: Request): Promise<Job | Run> {
    const { side } = request;
    const workspace = this.workspaces[side];
    const surroundings = await workspace.surroundings(side);
    if (typeof surroundings !== "string") return surroundings;
    const needed: Unedited["needed"] = [];
    for (const [index, asked] of step.after.entries()) {
      const need = { ...asked, after: step.after.slice(0, index) };
      const known = (): Finding | undefined => this.#found.get(nameOf(side, need));
      const run = known()?.result.run ?? (await this.#runStep(need, { side, label: checkNameOf(need) }));
      const result = known()?.result;
      if (!result) return blocked(need.name, run);
      needed.push([need, result]);
    }
    const outputs = new Map(needed.flatMap(([, { run }]) => [...(run.outputs?.listing ?? [])]));
    const scene = { tree: this.#treeOf(side).hash, git: await workspace.gitListing(side), outputs };
    const { name, run, dir, env, report, timeout_s, coverage, isolated, services, after } = step;
    const command = { name, run, dir, env, report, timeout_s, coverage, isolated, services };
    const isNeeded = stepsOf(workspace.options.rules).some(({ needs }) => needs?.includes(name));
    return {
      step,
      request,
      key: digestOf([METHOD, command, after.map((need) => need.name), isNeeded, surroundings]),
      scene,
      needed,
    };
  }

  async #jobIfReusable(step: StepToRun): Promise<Job | undefined> {
    if (!this.#policyStep(step, "head") || !(await this.isAllowed())) return undefined;
    const job = await this.#prepare(step, { side: "head", label: checkNameOf(step) });
    return "ending" in job ? undefined : job;
  }

  /** Reviews on this worker that all lack a result of their base wait for one run of it. */
  async #reuseOrLearn(job: Job): Promise<Found | undefined> {
    const reused = await this.#reuse(job);
    if (reused || job.request.side === "head" || (await this.#nearest(job))) return reused;
    const { leases } = this.workspaces.base.options.repository;
    const learnt = await leases.exclusively(digestOf([job.key, job.scene.tree]).slice(-64), async () => {
      if (await this.#nearest(job)) return undefined;
      const found = await this.#runWhole(job);
      await this.#store.keep(job.key, found);
      return found;
    });
    return learnt ?? this.#reuse(job);
  }

  async #reuse(job: Job): Promise<Found | undefined> {
    const { step, request, scene } = job;
    const lead = await this.#nearest(job);
    if (!lead) return undefined;
    const isSameTree = lead.scene.tree === scene.tree;
    const [isUnaltered, isControl] = [readsTheSame(lead), request.side === "base" && isSameTree];
    const isSettled = isGreen(lead.result.run) && (isUnaltered || isControl);
    const narrowing = isSettled ? undefined : await this.#plan(job, lead);
    const stands = async (): Promise<boolean> =>
      isSettled || (!narrowing && (await this.#failsAgain({ ...job, result: lead.result })));
    if (isUnaltered) {
      const from = lead.from && (isSameTree || request.side === "base" ? lead.from : lead.scene.tree);
      if (await stands()) return { ...job, result: lead.result, from, isReused: true };
    } else if (isControl && (await stands())) {
      // A control's passes only show which tests the change has removed, and the same files give the same tests.
      // It keeps its own scene, since it is not known to be true of this one.
      return { ...job, scene: lead.scene, result: lead.result, from: lead.from, isReused: true };
    }
    // The same files may have to run on the base, which then finds its builds in place.
    if (narrowing?.anchor === "base") await this.#prepare(step, { side: "base" });
    const result = narrowing && (await this.narrower.run(step, request, narrowing));
    if (!narrowing || typeof result !== "object") {
      this.#whyWhole.set(job, typeof result === "string" ? result : whyAllDepend(lead.result.inputs, lead.changes));
      return undefined;
    }
    if (request.side === "head" && narrowing.anchor === "base") this.#narrowed.set(step.name, narrowing);
    const ran = { files: result.inputs?.tests.keys() ?? [], hidden: narrowing.hidden };
    const passes = countPasses(lead.result.passes, result.run, this.#treeOf(request.side), ran);
    return { ...job, result: { ...result, passes }, from: lead.scene.tree };
  }

  async #failsAgain({ step, request: { side }, result }: Found): Promise<boolean> {
    return (await this.isAllowed()) && failsAlike(this.workspaces[side], step, side, result.run);
  }

  /** The change's run is the base's too if it read no file that differs. The trace shows that, and cannot be forged. */
  async #keepForBase(found: Found): Promise<void> {
    const { tree } = this.workspaces.base.options.base ?? {};
    if (!tree || found.request.side === "base") return;
    const scene = { ...found.scene, tree: tree.hash };
    const lead = await this.#earlier.compare(found, scene, tree);
    // A build that the change has a hand in can hide files in ways that a listing of its outputs does not show.
    const isOfBase = [found.result, ...found.needed.map(([, result]) => result)].every((result) =>
      holds({ ...lead, result }),
    );
    if (isOfBase && !(await this.#store.find(found.key, tree.hash)))
      await this.#store.keep(found.key, { ...found, scene });
  }

  #nearest({ key, scene, request }: Job): Promise<Lead | undefined> {
    return this.#earlier.nearest(key, scene, this.#treeOf(request.side));
  }

  #plan({ step }: Job, { result, scene, changes }: Lead): Promise<Narrowing | undefined> {
    const { base } = this.workspaces;
    const isOfBase = scene.tree === base.options.base?.tree.hash && base === this.workspaces.head;
    return this.narrower.plan(step, result, changes, isOfBase ? "base" : undefined);
  }

  async #runWhole(job: Job): Promise<Found> {
    const { step, request } = job;
    const { side } = request;
    const run = await this.workspaces[side].run(step, { ...request, watch: true });
    const inputs = this.narrower.inputsOf(step, side, run);
    const earlier = run.report && (await this.#isOnHere()) ? (await this.#nearest(job))?.result.passes : undefined;
    const passes = countPasses(earlier, run, this.#treeOf(side), { files: inputs?.tests.keys() ?? [] });
    const result = { run: { ...withReason(run, this.#whyWhole.get(job)), trace: undefined }, inputs, passes };
    if (side === "head" && this.#isAskedWhole() && (await this.#isOnHere())) await this.#audit(job, run);
    return { ...job, result };
  }

  /** Holds a whole run against what reuse makes of the same step. A green one is only compared where that is free. */
  async #audit(job: Job, whole: Run): Promise<void> {
    const { step, request } = job;
    const lead = await this.#nearest(job);
    if (!lead || (isGreen(whole) && !holds(lead))) return;
    const asAudit = { ...request, label: "audit" };
    const reused = await this.#reuse({ ...job, request: asAudit }).then((found) => found && this.#described(found));
    this.#narrowed.delete(step.name);
    if (!reused?.cached) return;
    let difference = differenceBetween(whole, reused);
    for (let again = 0; again < 2 && difference !== undefined; again++) {
      difference = differenceBetween(await this.workspaces.head.run(step, asAudit), reused);
    }
    const why = difference && `${step.field} passed with reuse, but when it runs whole, ${difference}`;
    if (why) await this.#store.turnOff(why);
    this.review.caller.onAudit?.(why);
  }

  #described({ result, needed, request, isReused }: Found): Run {
    const run = isReused ? asReused(result.run) : result.run;
    const reads = describeReads(this.#treeOf(request.side), result, needed);
    return reads ? { ...run, reads } : run;
  }

  #treeOf(side: Side): Tree {
    const { options } = this.workspaces[side];
    return (options[side] ?? options.head).tree;
  }

  #isAskedWhole(): boolean {
    const { task } = this.review.assignment;
    return "whole" in task && task.whole === true;
  }

  #isOnHere(): Promise<boolean> {
    const { base } = this.workspaces;
    // Without a sandbox, a command can read anything on the host.
    const isWanted = base.options.rules.reuse && base.isSandboxed && this.review.caller.hints !== undefined;
    this.#isOn ??= isWanted ? this.#store.isOff().then((isOff) => !isOff) : Promise.resolve(false);
    return this.#isOn;
  }

  /** Whether this review may take anything from an earlier one. */
  async isAllowed(): Promise<boolean> {
    return !this.#isAskedWhole() && (await this.#isOnHere());
  }
}
