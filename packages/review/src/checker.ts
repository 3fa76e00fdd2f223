import { Fault, messageOf } from "@veto/core";
import { Cache, Environments, runToBytes } from "@veto/workspace";
import { CallerError } from "./caller-error.ts";
import type { Checker, CheckerOptions } from "./options.ts";
import { runPlainly } from "./plain-run.ts";
import { createPolicies } from "./policies.ts";
import { Progress } from "./progress.ts";
import { auditSteps } from "./reuse/audit-steps.ts";
import { examine, inWorkspace } from "./review.ts";
import { carryOut } from "./shards/carry-out.ts";

export function createChecker(options: CheckerOptions): Checker {
  const caches = {
    cache: new Cache(options.cacheFolder, options.cacheBytes),
    environments: new Environments(options),
  };
  const policies = createPolicies(options);
  return {
    async review(assignment, caller) {
      const review = new Progress(assignment, options, caller, policies);
      try {
        await examine(review, caches);
      } catch (error) {
        caller.signal?.throwIfAborted();
        if (error instanceof CallerError) throw error.cause;
        review.stopWith(error instanceof Fault ? error : new Fault("internal_error", withPlace(error)));
      }
      caller.signal?.throwIfAborted();
      return review.toReport();
    },
    async carryOut(order, caller, take) {
      const review = new Progress(order.assignment, options, caller, policies);
      const run = await inWorkspace(review, caches, (context) => carryOut(context, order, take));
      return run && runToBytes(run);
    },
    async runPlainly(assignment, caller, side) {
      const review = new Progress(assignment, options, caller, policies);
      try {
        return await inWorkspace(review, caches, (context) => runPlainly(context, side));
      } catch (error) {
        if (error instanceof Fault) return undefined;
        throw error;
      }
    },
    async audit(assignment, caller) {
      const { task } = assignment;
      if (task.kind !== "commit") return;
      const review = new Progress({ ...assignment, task: { ...task, whole: true } }, options, caller, policies);
      await inWorkspace(review, caches, auditSteps).catch((error: unknown) => {
        if (!(error instanceof Fault)) throw error;
      });
    },
    close: () => caches.cache.close(),
  };
}

/** A fault in Veto's own code can be found only by where it arose. The names of functions say that, and no path of the worker. */
function withPlace(error: unknown): string {
  const isBug = error instanceof TypeError || error instanceof RangeError;
  const frames = isBug
    ? Array.from(error.stack?.matchAll(/^ +at (?:async )?([\w#$.]+) \(/gm) ?? [], ([, name]) => name)
    : [];
  return frames.length > 0 ? `${messageOf(error)} (in ${[...new Set(frames)].join(", ")})` : messageOf(error);
}
