import type { Fleet, Intake } from "@veto/fleet";
import type { Tenants } from "./access/tenants.ts";
import type { Tokens } from "./access/tokens.ts";
import type { ProducerMetrics } from "./metrics.ts";
import type { Waiters } from "./waiters.ts";

/** What the routes work with. */
export interface Producer {
  fleet: Fleet;
  intake: Intake;
  tokens: Tokens;
  tenants: Tenants;
  waiters: Waiters;
  metrics: ProducerMetrics;
}
