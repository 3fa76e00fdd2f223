import { eventPageSchema, eventQuerySchema } from "@veto/core";
import { FIRST_CURSOR, readEvents } from "@veto/fleet";
import type { Producer } from "../context.ts";
import type { Api } from "./api.ts";

const PAGE = 100;

export function eventRoute(api: Api, { fleet, waiters }: Producer): void {
  api.get("/v1/events", {
    config: { access: "read" },
    schema: {
      operationId: "listEvents",
      summary: "Finished reviews, in order, each once",
      querystring: eventQuerySchema,
      response: { 200: eventPageSchema },
    },
    async handler({ caller: { tenant }, query: { after, limit = PAGE, wait = 0 } }, reply) {
      const cursor = after || FIRST_CURSOR;
      const { entries, hasGap } = await waiters.until(
        { tenant, seconds: wait, response: reply.raw },
        () => fleet.service.monitor.during(["redis"], readEvents(fleet.redis, tenant, cursor, limit)),
        (read) => read.entries.length > 0,
      );
      const next_cursor = entries.at(-1)?.cursor ?? cursor;
      return { events: entries.map(({ event }) => event), next_cursor, ...(hasGap && { gap: true }) };
    },
  });
}
