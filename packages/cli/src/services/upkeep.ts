import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@veto/core";
import {
  blobsInFlight,
  createService,
  type Fleet,
  isListening,
  joinFleet,
  privateSocket,
  readSettings,
  reindex as rebuild,
  runService,
  startPrivateRedis,
} from "@veto/fleet";
import { trimCaches } from "@veto/review";
import { collectGarbage, type Expired, expireManifests } from "@veto/store";
import { type Command, InvalidArgumentError } from "commander";
import type { Io } from "../io.ts";
import { jsonOption } from "../options.ts";
import { counted, note, printJson, printLines } from "../reviews/output/lines.ts";

const DAY_MS = 86_400_000;
const MB = 1024 ** 2;

export function reindexCommand(command: Command, io: Io): void {
  command
    .option("--adopt-store", "let a Redis that belongs to another store belong to this one")
    .addOption(jsonOption())
    .action((options) => reindex(options, io).then(io.setExitCode));
}

export function gcCommand(command: Command, io: Io): void {
  command
    .option("--logs-days <n>", "keep logs and inputs for this long", amount, 30)
    .option("--manifests-days <n>", "keep manifests for this long (default: VETO_RETENTION_DAYS, or forever)", amount)
    .option("--cache-gb <n>", "trim the caches to this size (default: VETO_CACHE_GB)", amount)
    .option("--dry-run", "only say what would be removed")
    .addOption(jsonOption())
    .action((options) => gc(options, io));
}

function amount(typed: string): number {
  if (!/^\d+(\.\d+)?$/.test(typed)) throw new InvalidArgumentError("Expected a number, 0 or more.");
  return Number(typed);
}

/** Runs one job against the fleet's Redis and store. The private Redis is started for it if `veto up` is not running. */
async function withFleet(
  io: Io,
  { needsRedis, adoptStore }: { needsRedis: boolean; adoptStore?: boolean | undefined },
  job: (fleet: Fleet) => Promise<void>,
): Promise<void> {
  const settings = readSettings(io.env);
  const service = createService("upkeep", { env: { VETO_LOG_LEVEL: "silent" }, stdout: io.stderr });
  await runService(service, AbortSignal.abort(), async (keep) => {
    if (needsRedis && settings.redisUrl === undefined && !(await isListening(privateSocket(settings.dataFolder)))) {
      keep(await startPrivateRedis(settings.dataFolder, io.env, service.log));
    }
    const fleet = keep(await joinFleet(service, settings, io.env, { adoptStore: adoptStore ?? !needsRedis }));
    await service.monitor.require(needsRedis ? ["redis", "store"] : ["store"]);
    await job(fleet);
  });
}

async function reindex({ json, adoptStore }: { json?: boolean; adoptStore?: boolean }, io: Io): Promise<number> {
  let damaged = 0;
  await withFleet(io, { needsRedis: true, adoptStore }, async (fleet) => {
    const tenants = await rebuild(fleet, (error) => {
      damaged += 1;
      note(io, `skipped: ${error.message}`);
    });
    const lines = Object.entries(tenants).map(([tenant, count]) => `${tenant}: ${counted(count, "review")}`);
    if (json) printJson(io, { tenants, damaged });
    else printLines(io, lines.length > 0 ? lines : ["The store holds no review."]);
  });
  return damaged > 0 ? 1 : 0;
}

interface GcOptions {
  logsDays: number;
  manifestsDays?: number;
  cacheGb?: number;
  dryRun?: boolean;
  json?: boolean;
}

/** 0 is refused, since many programs take it for "for ever" and here it would remove everything. */
function retentionDays(io: Io, flag: number | undefined): number | undefined {
  const typed = flag ?? (io.env.VETO_RETENTION_DAYS?.trim() || undefined);
  if (typed === undefined || Number(typed) > 0) return typed === undefined ? undefined : Number(typed);
  const what = flag === undefined ? "VETO_RETENTION_DAYS" : "--manifests-days";
  throw new InputError(`${what} must be a number of days above 0; leave it out to keep every manifest`);
}

async function expire(fleet: Fleet, days: number, dryRun: boolean, hasIndex: boolean, io: Io): Promise<Expired> {
  const onDamage = (error: Error): void => note(io, `kept: ${error.message}`);
  const expired = await expireManifests(fleet.store(), { olderThanMs: days * DAY_MS, dryRun, onDamage });
  if (hasIndex && !dryRun && expired.removedManifests > 0) await rebuild(fleet, () => {});
  return expired;
}

async function gc({ logsDays, manifestsDays, cacheGb, dryRun = false, json }: GcOptions, io: Io): Promise<void> {
  const days = retentionDays(io, manifestsDays);
  const { redisUrl, dataFolder, cacheBytes } = readSettings(io.env);
  // A machine that has only ever run `veto review` has no tasks in flight, and may have no Redis.
  const needsRedis = redisUrl !== undefined || existsSync(join(dataFolder, "redis"));
  const maxBytes = cacheGb === undefined ? cacheBytes : cacheGb * 1024 * MB;
  // The caches go first: they need neither Redis nor the store, and a full disk may be why those are down.
  const caches = await trimCaches(join(dataFolder, "cache"), dryRun ? Number.POSITIVE_INFINITY : maxBytes);
  await withFleet(io, { needsRedis }, async (fleet) => {
    const keep = needsRedis ? await blobsInFlight(fleet) : undefined;
    const store = await collectGarbage(fleet.store(), { olderThanMs: logsDays * DAY_MS, dryRun, keep });
    const expired = days === undefined ? undefined : await expire(fleet, days, dryRun, needsRedis, io);
    const removed = dryRun ? "would remove" : "removed";
    const size = (bytes: number): string => `${(bytes / MB).toFixed(1)} MB`;
    if (json) {
      printJson(io, {
        dry_run: dryRun,
        store: {
          blobs: store.blobs,
          bytes: store.bytes,
          removed_blobs: store.removedBlobs,
          removed_bytes: store.removedBytes,
          ...(expired && { manifests: expired.manifests, removed_manifests: expired.removedManifests }),
        },
        caches: {
          entries: caches.entries,
          bytes: caches.bytes,
          removed_entries: caches.removedEntries,
          removed_bytes: caches.removedBytes,
        },
      });
      return;
    }
    printLines(io, [
      ...(expired ? [`Manifests: ${removed} ${expired.removedManifests}, keeping ${expired.manifests}`] : []),
      `Store: ${removed} ${counted(store.removedBlobs, "blob")} (${size(store.removedBytes)}), keeping ${store.blobs} (${size(store.bytes)})`,
      dryRun
        ? `Caches: hold ${size(caches.bytes)}, and would be trimmed to ${size(maxBytes)} at most`
        : `Caches: removed ${size(caches.removedBytes)}, keeping ${size(caches.bytes)}`,
    ]);
  });
}
