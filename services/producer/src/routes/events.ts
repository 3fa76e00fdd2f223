import { auditEventPageSchema, type EventQuery, eventPageSchema, eventQuerySchema } from "@veto/core";
import { type EventLog, FIRST_CURSOR, readEvents } from "@veto/fleet";
import type { FastifyReply } from "fastify";
import type { Producer } from "../context.ts";
import type { Api } from "./api.ts";

const PAGE = 100;

export function eventRoutes(api: Api, { fleet, waiters }: Producer): void {
  async function nextEvents<Log extends EventLog>(log: Log, tenant: string, query: EventQuery, reply: FastifyReply) {
    const { limit = PAGE, wait = 0 } = query;
    const cursor = query.after || FIRST_CURSOR;
    const { entries, hasGap } = await waiters.until(
      { tenant, seconds: wait, response: reply.raw },
      () => fleet.service.monitor.during(["redis"], readEvents(fleet.redis, tenant, cursor, limit, log)),
      (read) => read.entries.length > 0,
    );
    const next_cursor = entries.at(-1)?.cursor ?? cursor;
    return { events: entries.map(({ event }) => event), next_cursor, ...(hasGap && { gap: true }) };
  }

  api.get("/v1/events", {
    config: { access: "read" },
    schema: {
      operationId: "listEvents",
      summary: "Finished reviews, in order, each once",
      querystring: eventQuerySchema,
      response: { 200: eventPageSchema },
    },
    handler: ({ caller, query }, reply) => nextEvents("reviews", caller.tenant, query, reply),
  });

  api.get("/v1/audit/events", {
    config: { access: "admin" },
    schema: {
      operationId: "listAuditEvents",
      summary: "New entries of the audit trail, in order, each once",
      querystring: eventQuerySchema,
      response: { 200: auditEventPageSchema },
    },
    handler: ({ caller, query }, reply) => nextEvents("audit", caller.tenant, query, reply),
  });
}
