export { recordAudit, signOff, withdrawSignoff } from "./audit.ts";
export { broadcast, onBroadcast } from "./feeds/channels.ts";
export { appendEvents, type EventLog, FIRST_CURSOR, readEvents } from "./feeds/events.ts";
export { QUEUES_FIELD, readMergeQueues, watchKeysOf } from "./feeds/merge-queues.ts";
export type { Fleet } from "./fleet.ts";
export { hintsOf } from "./hints.ts";
export { joinFleet } from "./join.ts";
export { Claim, type Entry, idleRun } from "./ledger/claim.ts";
export { Completion } from "./ledger/completion.ts";
export { inboxPage, keepOpenPulls, readSequel } from "./ledger/inbox.ts";
export { type Applicant, Intake } from "./ledger/intake.ts";
export { offerLabels } from "./ledger/labels.ts";
export { PREFIX, type QueueName, queueOf, refOf, runQueueOf, SUSPECT_AFTER, shardQueueFor } from "./ledger/layout.ts";
export { listReviews } from "./ledger/listing.ts";
export { probeRoomForReports } from "./ledger/memory.ts";
export { listRepositories } from "./ledger/repositories.ts";
export { tenantStats } from "./ledger/stats.ts";
export { LiveReview, liveLogOf, progressOf } from "./live/progress.ts";
export { announceWorker, idleSlots, listWorkers } from "./live/workers.ts";
export { isOutage, persist } from "./persist.ts";
export { exportQueueGauges } from "./queue-gauges.ts";
export { Cancellation, Consumer, type Delivery, type Unfinished } from "./queues/consumer.ts";
export { Queues } from "./queues/queues.ts";
export { Slots } from "./queues/slots.ts";
export { describeAddress, privateSocket, redisAddress } from "./redis/address.ts";
export { Connection } from "./redis/connection.ts";
export { isListening, MISSING_REDIS, startPrivateRedis } from "./redis/private-server.ts";
export { luaScript, throwUnavailable } from "./redis/script.ts";
export {
  type Address,
  createService,
  DURATION_BUCKETS_S,
  type Listener,
  listen,
  type Part,
  repeat,
  runService,
  type Service,
  STATUS_ROUTES,
  serveStatus,
  takingTurns,
  Unavailable,
  within,
} from "./service/index.ts";
export { counter, seconds } from "./service/metrics.ts";
export { startTracer } from "./service/tracing.ts";
export { readSettings, type Settings } from "./settings.ts";
export { type ShardJob, SharedRun } from "./shards/offers.ts";
export { ShardConsumer } from "./shards/shard-consumer.ts";
export { startSweeper } from "./sweeper.ts";
export { blobsInFlight, reindex } from "./upkeep.ts";
