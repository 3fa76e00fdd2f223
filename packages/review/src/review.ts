import {
  type Assignment,
  type Blobs,
  type Check,
  type Fault,
  judgeOpinion,
  type Report,
  type ResolvedCommits,
  type RunRecord,
  type Stage,
  standingObjections,
} from "@veto/core";
import type { Judge } from "@veto/suite";
import type { Cache } from "./cache/cache.ts";
import { skippedChecks } from "./checks/skipped.ts";
import type { CheckerOptions, ReviewOptions } from "./contract.ts";
import type { Policies } from "./policies.ts";

/** What all reviews in one process share. */
export interface Worker {
  options: CheckerOptions;
  cache: Cache;
  judge: Judge;
  policies: Policies;
}

/** Carries an error from the caller's own blobs or callbacks past the code that turns errors into reasons. */
export class CallerError extends Error {
  override name = "CallerError";
}

function asCallerError(cause: unknown): never {
  throw new CallerError("the caller failed", { cause });
}

export type Evidence = Omit<Report, keyof Assignment | "run" | "cancelled">;

/** One review under way: what it was given, and what it has seen so far. */
export class Review {
  readonly worker: Worker;
  readonly assignment: Assignment;
  readonly signal: AbortSignal | undefined;
  readonly run: RunRecord;
  evidence: Evidence = noEvidence();
  pins: ResolvedCommits | undefined;
  readonly #options: ReviewOptions;
  readonly #stageMs: Record<string, number> = {};
  /** The reviewer's reply, as it was judged under that policy. */
  #opinion: { policy: Evidence["policy"]; check: Check } | undefined;
  #stage: Stage | undefined;
  #stageSince = 0;

  constructor(worker: Worker, assignment: Assignment, options: ReviewOptions) {
    this.worker = worker;
    this.assignment = assignment;
    this.signal = options.signal;
    this.pins = options.pins;
    this.#options = options;
    const now = new Date().toISOString();
    this.run = {
      worker: worker.options.worker,
      sandbox: "unused",
      attempts: options.attempt ?? 1,
      started_at: now,
      finished_at: now,
      stage_ms: this.#stageMs,
    };
  }

  get blobs(): Blobs {
    const { blobs } = this.#options;
    return {
      get: (digest) => blobs.get(digest).catch(asCallerError),
      put: (bytes) => blobs.put(bytes).catch(asCallerError),
    };
  }

  /** Whether the reviewer or a check has objected, so that nothing which follows could mend the outcome. */
  get vetoed(): boolean {
    const { checks, policy } = this.evidence;
    if (this.#opinion?.policy !== policy) {
      this.#opinion = { policy, check: judgeOpinion(this.assignment.task, policy).check };
    }
    return [this.#opinion.check, ...checks].some((check) => standingObjections(check, policy).length > 0);
  }

  enter(stage: Stage): void {
    if (stage === this.#stage) return;
    this.#clockStage();
    this.#stage = stage;
    this.#options.onStage?.(stage);
  }

  record(...checks: Check[]): void {
    this.evidence.checks.push(...checks);
  }

  warn(code: string, message: string): void {
    this.evidence.warnings.push({ code, message });
  }

  async attach(name: string, bytes: Uint8Array): Promise<void> {
    this.evidence.artifacts[name] = await this.blobs.put(bytes);
  }

  async pin(pins: ResolvedCommits): Promise<void> {
    if (this.pins) return;
    this.pins = pins;
    await this.#options.onResolved?.(pins).catch(asCallerError);
  }

  /** Forgets what was seen, since a cache that it rests on was damaged. The pins and the commands that ran stay. */
  startOver(): void {
    this.evidence = noEvidence();
  }

  stopWith({ code, message }: Fault): void {
    this.record({ name: this.#nameOfStep(code), message, objections: [{ code, message }] });
  }

  toReport(): Report {
    this.#clockStage();
    this.run.finished_at = new Date().toISOString();
    this.record(...skippedChecks(this.assignment.task, this.evidence));
    return Object.assign({ run: this.run }, this.assignment, this.evidence);
  }

  #nameOfStep(code: Fault["code"]): string {
    if (code === "policy_invalid") return "policy";
    if (code === "sandbox_unavailable") return "sandbox";
    if (this.#stage !== "tests" && this.#stage !== "control") return this.#stage ?? "inspect";
    return this.assignment.task.kind === "finding" ? "reproduce" : "tests";
  }

  #clockStage(): void {
    const now = performance.now();
    if (this.#stage) {
      this.#stageMs[this.#stage] = Math.round(((this.#stageMs[this.#stage] ?? 0) + now - this.#stageSince) * 100) / 100;
    }
    this.#stageSince = now;
  }
}

function noEvidence(): Evidence {
  return { subject: {}, artifacts: {}, policy: null, policy_source: null, checks: [], warnings: [] };
}
