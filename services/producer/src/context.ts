import type { Fleet, Intake, Listing } from "@veto/fleet";
import type { Tenants } from "./access/tenants.ts";
import type { Tokens } from "./access/tokens.ts";
import type { EventPages } from "./events.ts";
import type { ProducerMetrics } from "./metrics.ts";
import type { Waiters } from "./waiters.ts";

/** What the routes work with. */
export interface Producer {
  fleet: Fleet;
  intake: Intake;
  listing: Listing;
  tokens: Tokens;
  tenants: Tenants;
  waiters: Waiters;
  events: EventPages;
  metrics: ProducerMetrics;
}
