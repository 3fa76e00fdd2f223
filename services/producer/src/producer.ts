import { once } from "node:events";
import {
  type Address,
  exportQueueGauges,
  type Fleet,
  Intake,
  type Listener,
  listen,
  recordAudit,
  within,
} from "@veto/fleet";
import { loadPage } from "@veto/page";
import { Sessions } from "./access/sessions.ts";
import { Tenants } from "./access/tenants.ts";
import { loadOperatorToken, Tokens } from "./access/tokens.ts";
import type { Producer } from "./context.ts";
import { createMetrics } from "./metrics.ts";
import { createServer } from "./server.ts";
import { Waiters } from "./waiters.ts";

/** A request is short, and a client sends one again that was cut off. */
const REQUEST_DRAIN_MS = 3000;

/** Serves the API, the page and the status routes. */
export async function startProducer(fleet: Fleet, address: Address): Promise<Listener> {
  const { service } = fleet;
  const [page, operatorToken] = await Promise.all([loadPage(), loadOperatorToken(fleet)]);
  service.monitor.watch("redis_space", () => fleet.connection.probeSpace());
  exportQueueGauges(fleet);
  const waiters = new Waiters(fleet);
  const producer: Producer = {
    fleet,
    waiters,
    intake: new Intake(fleet),
    tokens: new Tokens(fleet, operatorToken),
    sessions: new Sessions(fleet),
    tenants: new Tenants(fleet),
    metrics: createMetrics(service.registry),
    audit: (caller, { tenant = caller.tenant, ...entry }) => recordAudit(fleet, tenant, { ...entry, by: caller.name }),
  };
  const app = createServer(producer, page);
  await app.ready();
  const { server } = app;
  const url = await listen(server, service, address).catch(async (error: unknown) => {
    await waiters.stop();
    throw error;
  });
  return {
    url,
    async stop() {
      const closed = once(server.close(), "close");
      await waiters.stop();
      await within(REQUEST_DRAIN_MS, closed).catch(() => server.closeAllConnections());
    },
  };
}
