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
  type Subject,
  type WarningCode,
  weightOf,
} from "@veto/core";
import type { Run, Side } from "@veto/workspace";
import { asCallerError } from "./caller-error.ts";
import type { Seen } from "./checks/check.ts";
import type { CheckerOptions, Review, ReviewOptions } from "./options.ts";
import type { Policies } from "./policies.ts";

interface Masks {
  mask(text: string): string;
  maskBytes(bytes: Uint8Array): Uint8Array;
}

/** One review under way: what it was given, and what it has seen so far. */
export class Progress implements Review {
  readonly run: RunRecord;
  evidence = noEvidence();
  resolved: ResolvedCommits | undefined;
  /** The patch of the task or of its bundle. */
  patch: Uint8Array | undefined;
  /** The check that is running, which a fault is put down to. */
  check: string | undefined;
  /** What each check has seen so far. */
  readonly seen: (Seen & { name: string })[] = [];
  #masks: Masks | undefined;
  readonly #stageMs: Record<string, number> = {};
  #stage: Stage | undefined;
  #stageSince = 0;

  constructor(
    readonly assignment: Assignment,
    readonly options: CheckerOptions,
    public caller: ReviewOptions,
    readonly policies: Policies,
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

  get subject(): Subject {
    return this.evidence.subject;
  }

  /** Whether the reviewer or a check has rejected the change, or a check has found that no command can run. */
  get isOver(): boolean {
    const { policy } = this.evidence;
    const rejects = ({ objections }: Seen): boolean =>
      objections.some((objection) => weightOf(objection, policy && rulesOf(policy)) === "rejection");
    return rejects(judgeOpinion(this.assignment.task, policy).check) || this.seen.some((it) => it.halts || rejects(it));
  }

  /** Keeps the credentials in the change's files out of everything that the review writes from now on. */
  hide(masks: Masks | undefined): void {
    if (!masks || this.#masks) return;
    this.#masks = masks;
    // Live output may cut a credential in two, and results that are kept for reuse hold their logs as they were.
    const { onOutput, hints: _, onUnconfirmed, ...rest } = this.caller;
    onOutput?.(Buffer.from("[veto] A changed file holds a credential, so the output is not shown live.\n"));
    this.caller = { ...rest, onUnconfirmed: (failure) => onUnconfirmed?.(failure && masks.mask(failure)) };
  }

  /** Settles the review's policy. Throws a `policy_invalid` Fault. */
  applyPolicy(file?: Buffer): Rules {
    return rulesOf(Object.assign(this.evidence, this.policies(this.assignment, file)).policy);
  }

  async record(name: string, seen: Seen): Promise<void> {
    const { message, objections, skipped, warnings = [], evidence = {}, attachments = {}, hidden = {}, patch } = seen;
    for (const [artifact, bytes] of Object.entries(attachments)) if (bytes) await this.attach(artifact, bytes);
    for (const [artifact, bytes] of Object.entries(hidden)) {
      const digest = await this.caller.putHidden?.(this.#masks?.maskBytes(bytes) ?? bytes).catch(asCallerError);
      if (digest) this.evidence.artifacts[artifact] = digest;
    }
    if (patch?.bytes) this.patch = patch.bytes;
    if (patch?.digest) this.subject.patch_digest = patch.digest;
    const stepTests = evidence.step_tests && { step_tests: { ...this.evidence.step_tests, ...evidence.step_tests } };
    Object.assign(this.evidence, evidence, stepTests);
    this.evidence.warnings.push(...warnings);
    this.evidence.checks.push({ name, message, objections, ...(skipped && { skipped }) });
    this.seen.push({ ...seen, name });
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
  }

  noteCommand(step: string, side: string, { exitCode, durationMs, hosts }: Run, worker?: string): void {
    this.noteHosts(hosts?.reached ?? []);
    const command = { step, side, exit_code: exitCode, duration_ms: Math.round(durationMs), ...(worker && { worker }) };
    this.run.commands = [...(this.run.commands ?? []), command];
  }

  noteHosts(hosts: readonly string[]): void {
    if (hosts.length > 0) this.run.hosts = [...new Set([...(this.run.hosts ?? []), ...hosts])].sort();
  }

  async attach(name: string, bytes: Uint8Array): Promise<void> {
    this.evidence.artifacts[name] = await this.blobs.put(this.#masks?.maskBytes(bytes) ?? bytes);
  }

  async resolve(commits: ResolvedCommits): Promise<void> {
    if (this.resolved) return;
    this.resolved = commits;
    await this.caller.onResolved?.(commits).catch(asCallerError);
  }

  /** Forgets what was seen, since a cache that it rests on may have been damaged. The commands that ran stay. */
  startOver(): void {
    this.evidence = noEvidence();
    this.seen.length = 0;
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
      bootstrap_failed: "toolchain",
      merge_conflict: "merge",
    }[String(code)];
    const name = own ?? this.check ?? (REASONS[code].owner === "change" ? "patch" : (this.#stage ?? "inspect"));
    this.evidence.checks.push({ name, message, objections: [{ code, message }] });
  }

  toReport(): Report {
    this.#clockStage();
    this.run.finished_at = new Date().toISOString();
    const { subject, artifacts, policy, policy_source, ...said } = this.evidence;
    const masked = this.#masks ? mapTexts(said, this.#masks.mask) : said;
    return { run: this.run, ...this.assignment, subject, artifacts, policy, policy_source, ...masked };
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

function mapTexts<Value>(value: Value, map: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value, (_, member: unknown) => (typeof member === "string" ? map(member) : member)));
}
