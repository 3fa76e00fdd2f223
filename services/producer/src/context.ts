import type { NewAuditEntry } from "@veto/core";
import type { Fleet, Intake } from "@veto/fleet";
import type { Sessions } from "./access/sessions.ts";
import type { Tenants } from "./access/tenants.ts";
import type { Identity, Tokens } from "./access/tokens.ts";
import type { ProducerMetrics } from "./metrics.ts";
import type { Waiters } from "./waiters.ts";

/** What the routes work with. */
export interface Producer {
  fleet: Fleet;
  intake: Intake;
  tokens: Tokens;
  sessions: Sessions;
  tenants: Tenants;
  waiters: Waiters;
  metrics: ProducerMetrics;
  /** Adds what the caller did to the audit trail of a tenant, by default the caller's own. */
  audit(caller: Identity, entry: Omit<NewAuditEntry, "by"> & { tenant?: string | undefined }): Promise<void>;
}
