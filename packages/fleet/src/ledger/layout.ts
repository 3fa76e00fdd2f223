// How reviews lie in Redis. It outlives a release, so a change here needs a migration.
//
// BullMQ's queues are under `bull:`. A job names its tasks, and the ledger keeps what outlasts one job:
//
//   task:REF             hash   one task, from its admission until its manifest is stored (fields: see lua.ts)
//   in:QUEUE             zset   the REFs in a queue, by when they entered it
//   outbox               hash   "QUEUE:JOB" → a job that was decided on, until BullMQ is known to have it
//   line:QUEUE           hash   the places that tenants have in a queue (see line.ts)
//   series:TENANT:HASH   set    the REFs of a series that are in flight
//   rate:TENANT          hash   a token bucket
//   bytes                hash   TENANT → the size of its tasks in flight
//   caps                 hash   TENANT → its `max_slots`, or 0
//   slots:TENANT         set    the REFs that have started to run
//   parked:TENANT        zset   the REFs that wait for one of the tenant's slots
//   labelled             hash   QUEUE → when a worker with its labels was last seen
//   offer:ID             hash   a run that a review offers to other workers (see shards/offers.ts)
//   hint:TENANT:DIGEST   text   what a review noted for later ones, for a limited time
//   store                text   the store that this Redis belongs to
//   migrated             text   set once the first release's keys have been looked for
//
// The index, which is bounded and can be rebuilt from the store:
//
//   open:TENANT, done:TENANT    zset   POSITIONs, which sort by the time of acceptance
//   rows:TENANT                 hash   HASH → the content's digest and the summary, of the done ones
//   stats:TENANT:SECONDS:START  hash   counts for one bucket of time
import { hash } from "node:crypto";
import type { Task } from "@veto/core";
import { z } from "zod";

/** The braces are a hash tag: on Redis Cluster, one script can reach only the keys of one slot. */
export const PREFIX = "veto:{v2}:";
export const BULLMQ_PREFIX = `${PREFIX}bull`;

/** Never written. Scripts name it to be sent to the right node, and delete it to prove that they may write. */
export const ABSENT_KEY = `${PREFIX}absent`;

export const QUEUES = ["inspect", "run", "finalize"] as const;
export type QueueKind = (typeof QUEUES)[number];
/** Each set of labels that a policy asks for has a queue of its own, such as `run+arm64+gpu`. */
export type QueueName = QueueKind | `run+${string}`;
export const queueNameSchema = z.union([z.enum(QUEUES), z.templateLiteral(["run+", z.string()])]);

/** What one job may carry of diffs or of reports. The bytes bound the time for which it holds a slot. */
export const BATCH = { tasks: 64, bytes: 512 * 1024 } as const;

/** A task that has lost this many workers is a suspect, and runs apart from others. */
export const SUSPECT_AFTER = 2;

/** The seconds in a bucket of counts, and how long such a bucket is kept. */
export const BUCKETS = {
  minute: { seconds: 60, keptS: 2 * 3600 },
  hour: { seconds: 3600, keptS: 8 * 86_400 },
} as const;

export const HASH_LENGTH = 32;

/** Ids and names are free text, so only their hashes stand in keys. */
export function hashOf(text: string): string {
  return hash("sha256", text).slice(0, HASH_LENGTH);
}

export function refOf(tenant: string, id: string): string {
  return `${tenant}:${hashOf(id)}`;
}

export function positionOf(acceptedAt: string, id: string): string {
  return `${acceptedAt}|${id}|${hashOf(id)}`;
}

/** What needs no repository needs no sandbox, and never waits behind a test suite. */
export function queueOf(task: Task): QueueName {
  return task.kind === "bundle" || task.repo === undefined ? "inspect" : runQueueOf(task.policy?.workers);
}

export function runQueueOf(labels: readonly string[] = []): QueueName {
  return labels.length === 0 ? "run" : `run+${[...new Set(labels)].sort().join("+")}`;
}

export type ShardQueueName = `shards${string}`;

/** The runs that the reviews of a queue offer to other workers. */
export function shardQueueFor(queue: QueueName): ShardQueueName {
  return `shards${queue.slice("run".length)}`;
}

export function kindOf(queue: QueueName): QueueKind {
  return queue === "inspect" || queue === "finalize" ? queue : "run";
}
