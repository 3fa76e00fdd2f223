import {
  envelopeSchema,
  LIMITS,
  type ReviewStatus,
  receiptSchema,
  receiptsSchema,
  reviewFilterSchema,
  reviewPageSchema,
  reviewStatusSchema,
  seriesViewSchema,
  statsSchema,
  summarizeSeries,
  taskSchema,
  validate,
  WINDOWS,
} from "@veto/core";
import { listReviews, tenantStats } from "@veto/fleet";
import type { StoredReview } from "@veto/store";
import { z } from "zod";
import { notFound, Refusal } from "../problem.ts";
import { submit } from "../submit.ts";
import type { Call, Route } from "./route.ts";

const waitQuery = z.strictObject({
  wait: z.coerce
    .number<number>()
    .min(0)
    .default(0)
    .describe(`Seconds to wait for the manifest; at most ${LIMITS.waitSeconds} count`),
});
const statsQuery = z.strictObject({ window: z.enum(WINDOWS).default("1h") });

function stored({ producer, caller, parameter }: Call): Promise<StoredReview | undefined> {
  return producer.fleet.store().tenant(caller.tenant).review(parameter);
}

/** Redis first: a task leaves it only after its manifest is stored, so in this order one of the two has it. */
async function statusOf(call: Call): Promise<ReviewStatus> {
  const { producer, caller, parameter: id } = call;
  const { monitor } = producer.fleet.service;
  const asked = monitor.during(["redis"], producer.intake.stateOf(caller.tenant, id));
  const state = await asked.catch(() => null);
  if (state) return { id, state };
  const review = await monitor.during(["store"], stored(call));
  if (review) return { id, state: "done", manifest: review.manifest };
  // A finished review can be read with Redis down, but only Redis can say that there is none.
  await asked;
  return notFound("review");
}

export const REVIEW_ROUTES: Route[] = [
  {
    name: "submitReviews",
    method: "POST",
    path: "/v1/reviews",
    summary: "Submit a task, or a list that is accepted whole or not at all",
    access: "submit",
    needs: ["redis", "store"],
    body: z.union([taskSchema, z.array(taskSchema).min(1).max(LIMITS.tasksPerRequest)]),
    maxBodyBytes: LIMITS.requestBytes,
    status: 202,
    answer: receiptsSchema,
    refusals: [409, 413, 429],
    handle: async ({ producer, caller, body }) => ({ reviews: await submit(producer, caller, body) }),
  },
  {
    name: "listReviews",
    method: "GET",
    path: "/v1/reviews",
    summary: "List reviews, newest first",
    access: "read",
    needs: ["redis"],
    query: reviewFilterSchema,
    answer: reviewPageSchema,
    handle: ({ producer, caller, query }) =>
      listReviews(producer.fleet.redis, caller.tenant, validate(reviewFilterSchema, query, "query")),
  },
  {
    name: "getReview",
    method: "GET",
    path: "/v1/reviews/:id",
    summary: "A review's state and, once it is done, its manifest",
    access: "read",
    needs: [],
    query: waitQuery,
    answer: reviewStatusSchema,
    handle(call) {
      const { wait } = validate(waitQuery, call.query, "query");
      if (wait === 0) return statusOf(call);
      const signal = call.deadline(Math.min(wait, LIMITS.waitSeconds) * 1000);
      const review = { tenant: call.caller.tenant, id: call.parameter, signal };
      return call.producer.waiters.until(
        review,
        () => statusOf(call),
        ({ state }) => state === "done",
      );
    },
  },
  {
    name: "cancelReview",
    method: "DELETE",
    path: "/v1/reviews/:id",
    summary: "Withdraw a task. One whose checks have ended keeps its outcome",
    access: "submit",
    needs: ["redis", "store"],
    status: 202,
    answer: receiptSchema,
    async handle(call) {
      const { producer, caller, parameter: id } = call;
      if (!(await producer.intake.cancel(caller.tenant, id, `cancelled by ${caller.name}`))) {
        return (await stored(call)) ? { id, state: "done" } : notFound("review");
      }
      producer.fleet.service.log.info({ id, tenant: caller.tenant, by: caller.name }, "withdrawn");
      return { id, state: "running" };
    },
  },
  {
    name: "getAttestation",
    method: "GET",
    path: "/v1/reviews/:id/attestation",
    summary: "A finished review's DSSE envelope",
    access: "read",
    needs: ["store"],
    answer: envelopeSchema,
    refusals: [409],
    async handle(call) {
      const review = await stored(call);
      if (review) return review.envelope;
      const { state } = await statusOf(call);
      const justStored = state === "done" && (await stored(call));
      if (justStored) return justStored.envelope;
      throw new Refusal(409, `the review is ${state}, and has no attestation yet`);
    },
  },
  {
    name: "getSeries",
    method: "GET",
    path: "/v1/series/:name",
    summary: "The finished attempts of a series",
    access: "read",
    needs: ["store"],
    answer: seriesViewSchema,
    async handle({ producer, caller, parameter }) {
      const attempts = await producer.fleet.store().tenant(caller.tenant).series(parameter);
      return attempts.length > 0 ? summarizeSeries(parameter, attempts) : notFound("series");
    },
  },
  {
    name: "getStats",
    method: "GET",
    path: "/v1/stats",
    summary: "Outcomes, reasons and backlog over time",
    access: "read",
    needs: ["redis"],
    query: statsQuery,
    answer: statsSchema,
    handle: ({ producer, caller, query }) =>
      tenantStats(producer.fleet.redis, caller.tenant, validate(statsQuery, query, "query").window),
  },
];
