import { setTimeout as sleep } from "node:timers/promises";
import type { ResolvedCommits, Rules } from "@veto/core";
import { type Run, type RunRequest, runFromBytes, type Side } from "@veto/workspace";
import type { Runs, StepToRun } from "../blame/runs.ts";
import { asCallerError } from "../caller-error.ts";
import type { Offer, Review } from "../options.ts";
import type { Order } from "./order.ts";

const POLL_MS = 20;

export interface SharedRequest {
  side: Side;
  label: string;
  /** Another worker does without it. */
  rewrite?: RunRequest["rewrite"];
  edits?: ReadonlyMap<string, { bytes: Uint8Array; executable: boolean }> | undefined;
}

interface SharingReview extends Review {
  readonly resolved: ResolvedCommits | undefined;
  noteCommand(step: string, side: string, run: Run, worker: string): void;
}

/** A review's own slot and the fleet's idle ones. The slot does one run at a time, and the rest are on offer meanwhile. */
export class Runners {
  #isBusy = false;

  constructor(
    private readonly review: SharingReview,
    private readonly rules: Rules,
    private readonly runs: Runs,
  ) {}

  /** How many runs of this step could go on at once now. */
  async countFor({ shards = 1, overlay }: StepToRun): Promise<number> {
    const { peers } = this.review.caller;
    if (!peers || shards === 1 || overlay) return 1;
    return Math.min(shards, 1 + (await peers.idle(this.rules.workers).catch(asCallerError)));
  }

  /** Whatever another worker has not begun, gives back or loses is run here, so each request has exactly one result. */
  async run(step: StepToRun, request: SharedRequest): Promise<Run> {
    const { signal } = this.review.caller;
    let offer = this.#isBusy ? await this.#offer(step, request) : undefined;
    for (; ; await sleep(POLL_MS, undefined, { signal })) {
      const hasSlot = !this.#isBusy;
      this.#isBusy = true;
      try {
        const answer = offer ? await offer.poll(hasSlot).catch(asCallerError) : "withdrawn";
        if (answer === "withdrawn" && hasSlot) return await this.runs.run(step, request);
        if (answer === "withdrawn") offer = undefined;
        else if (answer !== "open") return this.#record(runFromBytes(answer.result), request, answer.worker);
      } finally {
        if (hasSlot) this.#isBusy = false;
      }
    }
  }

  async #offer(step: StepToRun, { side, edits }: SharedRequest): Promise<Offer | undefined> {
    const { assignment, resolved, caller } = this.review;
    if (!resolved || step.shards === undefined || step.coverage) return undefined;
    const order: Order = {
      assignment,
      resolved,
      step: step.name,
      side,
      fingerprint: this.runs.fingerprint(side),
      run: step.run,
      timeout_s: step.timeout_s,
      edits: Array.from(edits ?? [], ([path, { bytes, executable }]) => ({
        path,
        content: Buffer.from(bytes).toString("base64"),
        executable,
      })),
    };
    return caller.peers?.offer(order, this.rules.workers).catch(asCallerError);
  }

  #record(run: Run, { side, label }: SharedRequest, worker: string): Run {
    this.review.noteCommand(label, side, run, worker);
    return run;
  }
}

/** Like `Promise.all`, but no run is left going in a workspace that an error is about to close. */
export async function together<Runs extends readonly unknown[] | []>(
  runs: Runs,
): Promise<{ -readonly [Index in keyof Runs]: Awaited<Runs[Index]> }> {
  await Promise.allSettled(runs);
  return Promise.all(runs);
}
