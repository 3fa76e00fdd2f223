import {
  type Assignment,
  type Blobs,
  type Fault,
  judgeOpinion,
  REASONS,
  type Report,
  type ResolvedCommits,
  type Rules,
  type RunRecord,
  rulesOf,
  type Stage,
  type WarningCode,
  weightOf,
} from "@veto/core";
import type { Run, Side } from "@veto/workspace";
import type { CheckerOptions, ReviewOptions } from "./options.ts";
import type { Policies } from "./policies.ts";

/** Carries an error from the caller's own blobs or callbacks past the code that turns errors into reasons. */
export class CallerError extends Error {
  override name = "CallerError";
}

export function asCallerError(cause: unknown): never {
  throw new CallerError("the caller failed", { cause });
}

/** One review under way: what it was given, and what it has seen so far. */
export class Progress {
  readonly run: RunRecord;
  evidence = noEvidence();
  resolved: ResolvedCommits | undefined;
  /** The patch of the task or of its bundle. */
  patch: Uint8Array | undefined;
  /** The check that is running, which a fault is put down to. */
  check: string | undefined;
  /** A check has found that no command may run. */
  isHalted = false;
  readonly #stageMs: Record<string, number> = {};
  #stage: Stage | undefined;
  #stageSince = 0;
  #onCommand: (() => void) | undefined;

  constructor(
    readonly assignment: Assignment,
    readonly options: CheckerOptions,
    readonly caller: ReviewOptions,
    private readonly policies: Policies,
  ) {
    this.resolved = caller.resolved;
    const now = new Date().toISOString();
    this.run = {
      worker: options.worker,
      sandbox: "unused",
      attempts: caller.attempt ?? 1,
      started_at: now,
      finished_at: now,
      stage_ms: this.#stageMs,
    };
  }

  get blobs(): Blobs {
    const { blobs } = this.caller;
    return {
      get: (digest) => blobs.get(digest).catch(asCallerError),
      put: (bytes) => blobs.put(bytes).catch(asCallerError),
    };
  }

  /** Whether the reviewer or a check has rejected the change, or bootstrap has left no tree to run anything in. */
  get isOver(): boolean {
    if (this.isHalted) return true;
    const { checks, policy } = this.evidence;
    return [judgeOpinion(this.assignment.task, policy).check, ...checks].some(({ name, objections }) =>
      objections.some(
        (objection) => name === "bootstrap" || weightOf(objection, policy && rulesOf(policy)) === "rejection",
      ),
    );
  }

  applyPolicy(baseFile?: Buffer): Rules {
    return rulesOf(Object.assign(this.evidence, this.policies(this.assignment.task, baseFile)).policy);
  }

  enter(stage: Stage): void {
    if (stage === this.#stage) return;
    this.#clockStage();
    this.#stage = stage;
    this.caller.onStage?.(stage);
  }

  warn(code: WarningCode, message: string): void {
    this.evidence.warnings.push({ code, message });
  }

  startCommand(step: string, side: Side): void {
    this.enter(side === "base" ? "control" : step === "bootstrap" ? "bootstrap" : "tests");
    this.caller.onCommand?.(step, side);
    this.#onCommand?.();
  }

  /** Resolves as the next command is handed to the sandbox. Only the latest caller is told. */
  nextCommand(): Promise<void> {
    return new Promise((resolve) => {
      this.#onCommand = resolve;
    });
  }

  noteCommand(step: string, side: string, { exitCode, durationMs }: Run, worker?: string): void {
    const command = { step, side, exit_code: exitCode, duration_ms: Math.round(durationMs), ...(worker && { worker }) };
    this.run.commands = [...(this.run.commands ?? []), command];
  }

  async attach(name: string, bytes: Uint8Array): Promise<void> {
    this.evidence.artifacts[name] = await this.blobs.put(bytes);
  }

  async resolve(commits: ResolvedCommits): Promise<void> {
    if (this.resolved) return;
    this.resolved = commits;
    await this.caller.onResolved?.(commits).catch(asCallerError);
  }

  /** Forgets what was seen, since a cache that it rests on may have been damaged. The commands that ran stay. */
  startOver(): void {
    this.evidence = noEvidence();
    this.isHalted = false;
    this.check = undefined;
  }

  stopWith({ code, message }: Fault): void {
    if (code === "checkout_mismatch") this.evidence.checks = [];
    const own = {
      policy_invalid: "policy",
      no_worker: "policy",
      sandbox_unavailable: "sandbox",
      image_unavailable: "image",
      toolchain_missing: "toolchain",
      merge_conflict: "merge",
    }[String(code)];
    const name = own ?? this.check ?? (REASONS[code].owner === "change" ? "patch" : (this.#stage ?? "inspect"));
    this.evidence.checks.push({ name, message, objections: [{ code, message }] });
  }

  toReport(): Report {
    this.#clockStage();
    this.run.finished_at = new Date().toISOString();
    return Object.assign({ run: this.run }, this.assignment, this.evidence);
  }

  #clockStage(): void {
    const now = performance.now();
    if (this.#stage) {
      this.#stageMs[this.#stage] = Math.round(((this.#stageMs[this.#stage] ?? 0) + now - this.#stageSince) * 100) / 100;
    }
    this.#stageSince = now;
  }
}

function noEvidence(): Omit<Report, keyof Assignment | "run" | "cancelled"> {
  return { subject: {}, artifacts: {}, policy: null, policy_source: null, checks: [], warnings: [] };
}
