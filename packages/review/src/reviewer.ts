import { type Assignment, Fault, messageOf, type Report } from "@veto/core";
import { createJudge } from "@veto/suite";
import { Cache } from "./cache/cache.ts";
import type { Checker, CheckerOptions, ReviewOptions } from "./contract.ts";
import { reviewBundle } from "./kinds/bundle.ts";
import { reviewDiff } from "./kinds/diff.ts";
import { createPolicies } from "./policies.ts";
import { CallerError, Review, type Worker } from "./review.ts";

export function createChecker(options: CheckerOptions): Checker {
  const cache = new Cache(options.cacheFolder, options.cacheBytes);
  const worker: Worker = { options, cache, judge: createJudge(), policies: createPolicies(options) };
  return { review: (assignment, given) => report(worker, assignment, given), close: () => cache.close() };
}

async function report(worker: Worker, assignment: Assignment, options: ReviewOptions): Promise<Report> {
  const review = new Review(worker, assignment, options);
  try {
    await examine(review);
  } catch (error) {
    options.signal?.throwIfAborted();
    if (error instanceof CallerError) throw error.cause;
    review.stopWith(error instanceof Fault ? error : new Fault("internal_error", messageOf(error)));
  }
  options.signal?.throwIfAborted();
  return review.toReport();
}

async function examine(review: Review): Promise<void> {
  const { task } = review.assignment;
  if (task.kind === "bundle") return reviewBundle(review, task);
  if (task.kind === "patch" && task.repo === undefined) return reviewDiff(review, task);
  // Loaded on demand, so that a process which only reads diffs never pays for the git library.
  const { reviewInRepository } = await import("./kinds/in-repository.ts");
  return reviewInRepository(review, task);
}
