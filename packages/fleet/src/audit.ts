import {
  giveSignoff,
  type Manifest,
  type NewAuditEntry,
  type SignoffRequest,
  type Task,
  takeBackSignoff,
  type WithdrawalRequest,
} from "@veto/core";
import { broadcast } from "./feeds/channels.ts";
import { appendAuditEvent } from "./feeds/events.ts";
import type { Fleet } from "./fleet.ts";
import { within } from "./service/index.ts";

const EVENTS_KEPT = 10_000;
const EVENT_MS = 1000;

/** Adds to a tenant's audit trail. Only the store has to answer, so that a token can be revoked while Redis is down. */
export async function recordAudit(
  { store, redis, service }: Fleet,
  tenant: string,
  fields: NewAuditEntry,
): Promise<void> {
  const entry = await store().tenant(tenant).audit.add(fields);
  const { id, action, by, repo, pull, review, target } = entry;
  service.log.info({ entry: id, tenant, action, by, repo, pull, review, target }, "audited");
  const announcing = appendAuditEvent(redis, entry, EVENTS_KEPT).then(() => broadcast(redis, "audited", { tenant }));
  await within(EVENT_MS, announcing).catch((err: unknown) =>
    service.log.warn({ err, entry: id }, "an audit entry has no event"),
  );
}

/** The caller has made sure that `by` may. Returns the task that reviews the same commits again. Throws InputError. */
export function signOff(fleet: Fleet, manifest: Manifest, request: SignoffRequest & { by: string }): Promise<Task> {
  const { signoffs } = fleet.store().tenant(manifest.tenant);
  return giveSignoff(manifest, request, signoffs, (entry) => recordAudit(fleet, manifest.tenant, entry));
}

/** The reverse of `signOff`. */
export function withdrawSignoff(
  fleet: Fleet,
  manifest: Manifest,
  request: WithdrawalRequest & { by: string },
): Promise<Task> {
  const { signoffs } = fleet.store().tenant(manifest.tenant);
  return takeBackSignoff(manifest, request, signoffs, (entry) => recordAudit(fleet, manifest.tenant, entry));
}
