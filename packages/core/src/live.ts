// What the API says of work in flight. None of it is evidence, and none of it reaches a manifest.
import { z } from "zod";

/** Why an earlier attempt did not finish: a reason's code, or `worker_lost`. */
export const faultSchema = z.object({ code: z.string(), message: z.string(), at: z.iso.datetime() });

export const progressSchema = z
  .object({
    title: z.string(),
    attempt: z.int(),
    last_fault: faultSchema,
    /** While it is queued: the labels that a worker must have to take it. */
    needs_labels: z.array(z.string()),
    worker: z.string(),
    started_at: z.iso.datetime(),
    stage: z.string(),
    /** The policy's step that is running, or another command of the review, such as `bootstrap`. */
    step: z.string(),
    side: z.string(),
    /** A failure that has been seen once, and that reruns have yet to confirm. */
    unconfirmed: z.string(),
  })
  .partial();
export type ReviewProgress = z.infer<typeof progressSchema>;

/** The query of `GET /v1/reviews/ID/log`. */
export const liveLogQuerySchema = z.strictObject({
  after: z
    .string()
    .regex(/^\d{1,16}-\d{1,16}$/, "expected the next_cursor of an earlier answer")
    .optional(),
});

/** `cut` says that output between the cursor and `text` is no longer kept. */
export const liveLogSchema = z.object({ text: z.string(), cut: z.boolean(), next_cursor: z.string() });
export type LiveLog = z.infer<typeof liveLogSchema>;

export const workerSchema = z.object({
  name: z.string(),
  version: z.string(),
  labels: z.array(z.string()),
  /** How many reviews may run commands at once, and how many do. */
  slots: z.int(),
  busy: z.int(),
  started_at: z.iso.datetime(),
  seen_at: z.iso.datetime(),
  /** The ids of the caller's own reviews among them. */
  reviews: z.array(z.string()),
  /** What each of those is doing. */
  progress: z.array(progressSchema.extend({ id: z.string(), repo: z.string().optional() })).optional(),
});
export type WorkerInfo = z.infer<typeof workerSchema>;
/** `GET /v1/workers` */
export const workersSchema = z.object({ workers: z.array(workerSchema) });
