import { eventPageSchema, eventQuerySchema, LIMITS } from "@veto/core";
import { FIRST_CURSOR } from "@veto/fleet";
import type { Producer } from "../context.ts";
import type { Api } from "./api.ts";

const PAGE = 100;

export function eventRoute(api: Api, { events }: Producer): void {
  api.get("/v1/events", {
    config: { access: "read" },
    schema: {
      operationId: "listEvents",
      summary: "Finished reviews, in order, each once",
      querystring: eventQuerySchema,
      response: { 200: eventPageSchema },
    },
    handler({ caller, query: { after, limit = PAGE, wait = 0 } }, reply) {
      const ended = new AbortController();
      const timer = setTimeout(() => ended.abort(), Math.min(wait, LIMITS.waitSeconds) * 1000).unref();
      reply.raw.once("close", () => {
        clearTimeout(timer);
        ended.abort();
      });
      return events.after(caller.tenant, after || FIRST_CURSOR, limit, ended.signal);
    },
  });
}
