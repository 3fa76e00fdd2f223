// How work in flight lies in Redis. It outlives a release, so a change here needs a migration.
//
//   task:REF             hash   one task, from its admission until its manifest is stored (fields: see lua.ts)
//   wait:QUEUE:TENANT    zset   REFs by priority, then by arrival
//   turn:QUEUE           zset   the tenants that have tasks waiting, least recently served first
//   later:QUEUE          zset   REFs that were handed back, by when they may wait again
//   waiting              hash   QUEUE → how many wait
//   held:QUEUE           zset   "TICKET|REF", for tasks that a ticket has claimed
//   series:TENANT:HASH   set    the REFs of a series that are in flight
//   rate:TENANT          hash   a token bucket
//   bytes                hash   TENANT → the size of its tasks in flight
//   sequence             text   a counter
//
// The index, which is bounded and can be rebuilt from the store:
//
//   open:TENANT, done:TENANT    zset   POSITIONs, which sort by the time of acceptance
//   rows:TENANT                 hash   HASH → the content's digest and the summary, of the done ones
//   stats:TENANT:SECONDS:START  hash   counts for one bucket of time
import { createHash } from "node:crypto";
import type { Task } from "@veto/core";

export const PREFIX = "veto:v1:";

export const QUEUES = ["inspect", "run", "finalize"] as const;
export type QueueName = (typeof QUEUES)[number];

/** How many tasks one ticket claims. */
export const BATCH: Record<QueueName, number> = { inspect: 64, run: 1, finalize: 64 };

/** A task that was lost this often is a suspect: it starts only when its worker says so. */
export const SUSPECT_AFTER = 2;

/** The seconds in a bucket of counts, and how long such a bucket is kept. */
export const BUCKETS = {
  minute: { seconds: 60, keptS: 2 * 3600 },
  hour: { seconds: 3600, keptS: 8 * 86_400 },
} as const;

export const HASH_LENGTH = 32;

/** Ids and names are free text, so only their hashes stand in keys. */
export function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, HASH_LENGTH);
}

export function refOf(tenant: string, id: string): string {
  return `${tenant}:${hashOf(id)}`;
}

export function tenantOf(ref: string): string {
  return ref.slice(0, -HASH_LENGTH - 1);
}

export function positionOf(acceptedAt: string, id: string): string {
  return `${acceptedAt}|${id}|${hashOf(id)}`;
}

/** What needs no repository needs no sandbox, and never waits behind a test suite. */
export function queueOf(task: Task): QueueName {
  return task.kind === "bundle" || task.repo === undefined ? "inspect" : "run";
}
