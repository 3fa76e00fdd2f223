import {
  envelopeSchema,
  LIMITS,
  type Receipt,
  type ReviewSummary,
  receiptSchema,
  receiptsSchema,
  retryOf,
  reviewFilterSchema,
  reviewPageSchema,
  reviewStatusSchema,
  type SeriesEntry,
  seriesViewSchema,
  statsSchema,
  summarizeSeries,
  taskSchema,
  WINDOWS,
} from "@veto/core";
import { inboxPage, listReviews, tenantStats } from "@veto/fleet";
import { Addressees, isSameLogin } from "@veto/forge";
import { z } from "zod";
import { mayRead } from "../access/permit.ts";
import type { Identity } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { finishedReview, reviewStatus, storedReview } from "../look-up.ts";
import { notFound } from "../problem.ts";
import { reviewPullAgain } from "../pull-reviews.ts";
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
  const { log } = fleet.service;
  const addressees = new Addressees(fleet);
  /** A person's inbox has only what they can answer. */
  const isAsked = async ({ forge, name: login, tenant }: Identity, { id, labels }: ReviewSummary): Promise<boolean> =>
    forge === undefined ||
    (!isSameLogin(labels?.author ?? "", login) && addressees.includes(tenant, id, { forge, login }));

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
    config: { access: "read", people: true, needs: ["redis"] },
    schema: {
      operationId: "listReviews",
      summary: "List reviews, newest first",
      querystring: reviewFilterSchema,
      response: { 200: reviewPageSchema },
    },
    handler({ caller, query }) {
      const isShown = ({ repo }: ReviewSummary): Promise<boolean> => mayRead(caller, repo);
      if (!query.needs_signoff) return listReviews(fleet.redis, caller.tenant, query, isShown);
      return inboxPage(fleet.redis, caller.tenant, query, async (row) => (await isShown(row)) && isAsked(caller, row));
    },
  });

  api.get("/v1/reviews/:id", {
    config: { access: "read", people: true },
    schema: {
      operationId: "getReview",
      summary: "A review's state and, once it is done, its manifest",
      params,
      querystring: waitQuery,
      response: { 200: reviewStatusSchema },
    },
    async handler({ caller, params: { id }, query }, reply) {
      const { summary, ...status } = await waiters.until(
        { tenant: caller.tenant, review: id, seconds: query.wait, response: reply.raw },
        () => reviewStatus(producer, caller, id),
        ({ state }) => state === "done",
      );
      return { ...status, ...(query.summary && { summary }) };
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
      const { manifest } = await finishedReview(producer, caller, id, "so there is nothing to retry yet");
      const ofPull = await reviewPullAgain(producer, manifest);
      // The change is still its submitter's, who therefore still cannot sign it off.
      const [receipt] = ofPull
        ? [ofPull]
        : await submit(producer, { ...caller, name: manifest.submitter }, retryOf(manifest));
      log.info({ id, tenant: caller.tenant, by: caller.name }, "retried");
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
    async handler({ caller, params: { id } }, reply): Promise<Receipt> {
      const { tenant, name } = caller;
      reply.code(202);
      if (!(await intake.cancel(tenant, id, `cancelled by ${name}`))) {
        return (await storedReview(producer, caller, id)) ? { id, state: "done" } : notFound("review");
      }
      log.info({ id, tenant, by: name }, "withdrawn");
      return { id, state: "running" };
    },
  });

  api.get("/v1/reviews/:id/attestation", {
    config: { access: "read", people: true, needs: ["store"], refusals: [409] },
    schema: {
      operationId: "getAttestation",
      summary: "A finished review's DSSE envelope",
      params,
      response: { 200: envelopeSchema },
    },
    handler: async ({ caller, params }) =>
      (await finishedReview(producer, caller, params.id, "and has no attestation yet")).envelope,
  });

  api.get("/v1/series/:name", {
    config: { access: "read", people: true, needs: ["store"] },
    schema: {
      operationId: "getSeries",
      summary: "The finished attempts of a series",
      params: z.object({ name: z.string() }),
      response: { 200: seriesViewSchema },
    },
    async handler({ caller, params: { name } }) {
      const attempts: SeriesEntry[] = [];
      for (const attempt of await fleet.store().tenant(caller.tenant).series(name)) {
        // Any task may name any series, so a person is shown each attempt by its own repository.
        if (!caller.forge || (await storedReview(producer, caller, attempt.id))) attempts.push(attempt);
      }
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
