import { liveLogQuerySchema, liveLogSchema, receiptSchema, workersSchema } from "@veto/core";
import { listWorkers, liveLogOf } from "@veto/fleet";
import { z } from "zod";
import type { Producer } from "../context.ts";
import { reviewStatus } from "../look-up.ts";
import type { Api } from "./api.ts";

export function liveRoutes(api: Api, producer: Producer): void {
  const { fleet } = producer;

  api.get("/v1/reviews/:id/log", {
    config: { access: "read", people: true, needs: ["redis", "store"] },
    schema: {
      operationId: "getLiveLog",
      summary: "What a running review's commands have printed since the cursor",
      params: z.object({ id: z.string() }),
      querystring: liveLogQuerySchema,
      response: { 200: receiptSchema.extend(liveLogSchema.shape) },
    },
    async handler({ caller, params: { id }, query }) {
      // The state is read first, so that an answer which says `done` holds the last lines.
      const { state } = await reviewStatus(producer, caller, id);
      return { id, state, ...(await liveLogOf(fleet.redis, caller.tenant, id, query.after)) };
    },
  });

  api.get("/v1/workers", {
    config: { access: "read", needs: ["redis"] },
    schema: { operationId: "listWorkers", summary: "The workers that are alive", response: { 200: workersSchema } },
    handler: async ({ caller }) => ({ workers: await listWorkers(fleet.redis, caller.tenant) }),
  });
}
