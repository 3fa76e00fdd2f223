// An idle worker runs a sample of the reviews that reused a result once more, whole, after their verdicts.
import { type Assignment, CHECKS, decide, type Report, type ResolvedCommits, repoOf, validate } from "@veto/core";
import { type Fleet, hintsOf, type Part, type Slots } from "@veto/fleet";
import type { Checker, ReviewOptions } from "@veto/review";
import { z } from "zod";
import { accessOf } from "./access.ts";
import type { WorkerMetrics } from "./metrics.ts";

const shareSchema = z.coerce.number("expected a share from 0 to 1").min(0).max(1).default(0.05);

interface Worker {
  fleet: Fleet;
  metrics: WorkerMetrics;
  checker(): Promise<Checker>;
}

/** An audit holds no slot, so it gives way to any work that does. */
export class ReuseAudits implements Part {
  readonly #worker: Worker;
  readonly #share: number;
  readonly #slots: Slots;
  #waiting: { assignment: Assignment; resolved: ResolvedCommits | undefined } | undefined;
  #running: { controller: AbortController; ended: Promise<void> } | undefined;

  constructor(worker: Worker, slots: Slots) {
    this.#worker = worker;
    this.#slots = slots;
    this.#share = validate(shareSchema, worker.fleet.env.VETO_AUDIT_SHARE?.trim() || undefined, "VETO_AUDIT_SHARE");
    slots.on("change", this.#followSlots);
  }

  /** The last review that is chosen waits until the worker is idle. */
  consider(assignment: Assignment, resolved: ResolvedCommits | undefined, report: Report): void {
    if (!report.run.reused?.length || Math.random() >= this.#share) return;
    const mayLand = decide(report, CHECKS).reasons.every(({ code }) => code === "signoff_required");
    if (mayLand) this.#waiting = { assignment, resolved };
  }

  /** What a review calls when it has held a whole run against a reused result. */
  listenerFor({ id, tenant, task }: Assignment): NonNullable<ReviewOptions["onAudit"]> {
    const { fleet, metrics } = this.#worker;
    return (difference) => {
      metrics.audits.inc({ result: difference ? "differs" : "agrees" });
      if (!difference) return;
      const about = { id, tenant, repo: repoOf(task), difference };
      fleet.service.log.error(about, "a reused result was wrong; reuse is off for the repository for 7 days");
    };
  }

  async stop(): Promise<void> {
    this.#slots.off("change", this.#followSlots);
    this.#running?.controller.abort();
    await this.#running?.ended;
  }

  readonly #followSlots = (): void => {
    if (this.#slots.busy > 0) this.#running?.controller.abort();
    if (this.#slots.busy > 0 || this.#running || !this.#waiting) return;
    const { assignment, resolved } = this.#waiting;
    const controller = new AbortController();
    const ended = this.#audit(assignment, resolved, controller.signal)
      .catch((err: unknown) => {
        if (!controller.signal.aborted)
          this.#worker.fleet.service.log.warn({ err, id: assignment.id }, "a review was not audited");
      })
      .finally(() => {
        this.#running = undefined;
      });
    [this.#running, this.#waiting] = [{ controller, ended }, undefined];
  };

  async #audit(assignment: Assignment, resolved: ResolvedCommits | undefined, signal: AbortSignal): Promise<void> {
    const access = await accessOf(this.#worker, assignment, signal);
    if ("refusal" in access) return;
    const hints = hintsOf(this.#worker.fleet.redis, assignment.tenant);
    await (await this.#worker.checker()).audit(assignment, {
      ...access,
      resolved,
      hints,
      onAudit: this.listenerFor(assignment),
    });
  }
}
