import {
  envelopeSchema,
  LIMITS,
  type Receipt,
  type ReviewStatus,
  receiptSchema,
  receiptsSchema,
  retryOf,
  reviewFilterSchema,
  reviewPageSchema,
  reviewStatusSchema,
  seriesViewSchema,
  statsSchema,
  summarizeSeries,
  taskSchema,
  WINDOWS,
} from "@veto/core";
import { listReviews, progressOf, tenantStats } from "@veto/fleet";
import type { StoredReview } from "@veto/store";
import { z } from "zod";
import type { Producer } from "../context.ts";
import { notFound, Refusal } from "../problem.ts";
import { assertWithinLimits } from "../request-size.ts";
import { submit } from "../submit.ts";
import { type Api, jsonOf } from "./api.ts";

const waitQuery = z.strictObject({
  wait: z.coerce
    .number<number>()
    .min(0)
    .default(0)
    .describe(`Seconds to wait for the manifest; at most ${LIMITS.waitSeconds} count`),
  summary: z.stringbool().default(false).describe("Adds a list's row for a review that is not done"),
});
const statsQuery = z.strictObject({ window: z.enum(WINDOWS).default("1h") });
const params = z.object({ id: z.string() });

export function reviewRoutes(api: Api, producer: Producer): void {
  const { fleet, intake, waiters } = producer;
  const { monitor, log } = fleet.service;
  const stored = (tenant: string, id: string): Promise<StoredReview | undefined> =>
    fleet.store().tenant(tenant).review(id);

  /** Redis first: a task leaves it only after its manifest is stored, so in this order one of the two has it. */
  async function statusOf(tenant: string, id: string): Promise<ReviewStatus> {
    const asked = monitor.during(["redis"], intake.stateOf(tenant, id));
    const state = await asked.catch(() => null);
    if (state) return { id, state };
    const review = await monitor.during(["store"], stored(tenant, id));
    if (review) return { id, state: "done", manifest: review.manifest };
    // A finished review can be read with Redis down, but only Redis can say that there is none.
    await asked;
    return notFound("review");
  }

  async function finished(tenant: string, id: string, otherwise: string): Promise<StoredReview> {
    const review = await stored(tenant, id);
    if (review) return review;
    const { state } = await statusOf(tenant, id);
    const justStored = state === "done" && (await stored(tenant, id));
    if (justStored) return justStored;
    throw new Refusal(409, `the review is ${state}, ${otherwise}`);
  }

  api.post("/v1/reviews", {
    config: { access: "submit", needs: ["redis", "store"], refusals: [409, 413, 429] },
    schema: {
      operationId: "submitReviews",
      summary: "Submit a task, or a list that is accepted whole or not at all",
      body: z.union([taskSchema, z.array(taskSchema).min(1).max(LIMITS.tasksPerRequest)]),
      response: { 202: receiptsSchema },
    },
    bodyLimit: LIMITS.requestBytes,
    // `submit` checks the tasks one by one, so that an error can say which is at fault.
    validatorCompiler: () => (body) => {
      assertWithinLimits(body);
      return { value: jsonOf(body) };
    },
    async handler({ caller, body }, reply) {
      reply.code(202);
      return { reviews: await submit(producer, caller, body) };
    },
  });

  api.get("/v1/reviews", {
    config: { access: "read", needs: ["redis"] },
    schema: {
      operationId: "listReviews",
      summary: "List reviews, newest first",
      querystring: reviewFilterSchema,
      response: { 200: reviewPageSchema },
    },
    handler: ({ caller, query }) => listReviews(fleet.redis, caller.tenant, query),
  });

  api.get("/v1/reviews/:id", {
    config: { access: "read" },
    schema: {
      operationId: "getReview",
      summary: "A review's state and, once it is done, its manifest",
      params,
      querystring: waitQuery,
      response: { 200: reviewStatusSchema },
    },
    async handler({ caller: { tenant }, params: { id }, query }, reply) {
      const status = await waiters.until(
        { tenant, review: id, seconds: query.wait, response: reply.raw },
        () => statusOf(tenant, id),
        ({ state }) => state === "done",
      );
      if (status.state === "done") return status;
      const { summary, ...progress } = await monitor.during(["redis"], progressOf(fleet.redis, tenant, status));
      return { ...status, ...progress, ...(query.summary && { summary }) };
    },
  });

  api.post("/v1/reviews/:id/retry", {
    config: { access: "submit", needs: ["redis", "store"], refusals: [409, 429] },
    schema: {
      operationId: "retryReview",
      summary: "Review a finished review's change again, against its base as that is now",
      params,
      response: { 202: receiptSchema },
    },
    async handler({ caller, params: { id } }, reply) {
      const { manifest } = await finished(caller.tenant, id, "so there is nothing to retry yet");
      const [receipt] = await submit(producer, caller, retryOf(manifest));
      reply.code(202);
      return receipt;
    },
  });

  api.delete("/v1/reviews/:id", {
    config: { access: "submit", needs: ["redis", "store"] },
    schema: {
      operationId: "cancelReview",
      summary: "Withdraw a task. One whose checks have ended keeps its outcome",
      params,
      response: { 202: receiptSchema },
    },
    async handler({ caller: { tenant, name }, params: { id } }, reply): Promise<Receipt> {
      reply.code(202);
      if (!(await intake.cancel(tenant, id, `cancelled by ${name}`))) {
        return (await stored(tenant, id)) ? { id, state: "done" } : notFound("review");
      }
      log.info({ id, tenant, by: name }, "withdrawn");
      return { id, state: "running" };
    },
  });

  api.get("/v1/reviews/:id/attestation", {
    config: { access: "read", needs: ["store"], refusals: [409] },
    schema: {
      operationId: "getAttestation",
      summary: "A finished review's DSSE envelope",
      params,
      response: { 200: envelopeSchema },
    },
    handler: async ({ caller, params }) =>
      (await finished(caller.tenant, params.id, "and has no attestation yet")).envelope,
  });

  api.get("/v1/series/:name", {
    config: { access: "read", needs: ["store"] },
    schema: {
      operationId: "getSeries",
      summary: "The finished attempts of a series",
      params: z.object({ name: z.string() }),
      response: { 200: seriesViewSchema },
    },
    async handler({ caller, params: { name } }) {
      const attempts = await fleet.store().tenant(caller.tenant).series(name);
      return attempts.length > 0 ? summarizeSeries(name, attempts) : notFound("series");
    },
  });

  api.get("/v1/stats", {
    config: { access: "read", needs: ["redis"] },
    schema: {
      operationId: "getStats",
      summary: "Outcomes, reasons and backlog over time",
      querystring: statsQuery,
      response: { 200: statsSchema },
    },
    handler: ({ caller, query }) => tenantStats(fleet.redis, caller.tenant, query.window),
  });
}
