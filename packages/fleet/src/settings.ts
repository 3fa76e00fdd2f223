import {
  ANY_REPO,
  choice,
  InputError,
  imagePrefixSchema,
  repoSchema,
  validate,
  webAddressSchema,
  workerLabelSchema,
} from "@veto/core";
import { dataFolder } from "@veto/installation";
import { z } from "zod";

export const MOST_ATTEMPTS = 20;

const number = z.coerce.number({ error: "expected a number" });
const count = number.int().min(1);
const list = z.string().transform((items) =>
  items
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean),
);

const variablesSchema = z.object({
  VETO_REDIS_URL: z.string().optional(),
  VETO_REDIS_CA: z.string().optional(),
  VETO_SENTINEL_PASSWORD: z.string().optional(),
  VETO_ALLOWED_REPOS: list.pipe(z.array(repoSchema)).optional(),
  VETO_WORKER_LABELS: list.pipe(z.array(workerLabelSchema)).default([]),
  VETO_WORKER_WAIT_S: number.min(1).default(600),
  VETO_ALLOWED_WEBHOOKS: list
    .pipe(z.array(z.union([z.literal(ANY_REPO), webAddressSchema], "expected * or an http or https address")))
    .optional(),
  VETO_ALLOWED_IMAGES: list.pipe(z.array(imagePrefixSchema)).optional(),
  VETO_PUBLIC_URL: webAddressSchema.transform((url) => url.replace(/\/+$/, "")).optional(),
  VETO_FORGE_POLL_S: number.min(0.1).max(86_400).optional(),
  VETO_NETWORK: choice(["allow", "deny"]).default("allow"),
  VETO_DRAIN_S: number.min(0).max(86_400).default(30),
  // Shorter, and a busy machine loses locks that it holds; longer, and a dead worker's task waits for more than 10 s.
  VETO_LOCK_S: number.min(1).max(3600).default(8),
  VETO_ATTEMPTS: count.max(MOST_ATTEMPTS).default(3),
  VETO_BACKOFF_S: number.min(0).max(3600).default(2),
  VETO_INDEX_SIZE: count.default(50_000),
  VETO_CACHE_GB: number.positive().default(20),
  VETO_MIN_FREE_MB: number.min(0).default(512),
  // Each is above the default policy's value, which so keeps its digest.
  VETO_MAX_MEMORY_MB: count.default(16_384),
  VETO_MAX_PROCESSES: count.default(8192),
  VETO_MAX_DISK_MB: count.default(65_536),
  VETO_MAX_LOG_MB: number.positive().default(32),
  VETO_MAX_TIMEOUT_S: number.positive().default(7200),
});

/** docs/reference/settings.md describes each variable. */
export interface Settings {
  dataFolder: string;
  /** Without it, the private Redis of `veto up`. */
  redisUrl: string | undefined;
  redisCa: string | undefined;
  sentinelPassword: string | undefined;
  /** Undefined when the operator has said nothing. */
  allowedRepos: string[] | undefined;
  allowedImages: string[] | undefined;
  allowedWebhooks: string[] | undefined;
  publicUrl: string | undefined;
  /** Without it, each kind of forge has its own. */
  forgePollMs: number | undefined;
  allowNetwork: boolean;
  labels: string[];
  workerWaitMs: number;
  drainMs: number;
  lockMs: number;
  attempts: number;
  backoffMs: number;
  indexSize: number;
  cacheBytes: number;
  minFreeBytes: number;
  caps: Record<"memory_mb" | "processes" | "disk_mb" | "log_mb" | "timeout_s", number>;
}

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  // A variable that is set to nothing, as compose files do, counts as unset.
  const given = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const variables = validate(variablesSchema, Object.fromEntries(given), "settings");
  if (variables.VETO_REDIS_CA && !/^rediss[:+]/i.test(variables.VETO_REDIS_URL ?? "")) {
    throw new InputError("settings: VETO_REDIS_CA is set, but VETO_REDIS_URL does not start with rediss://");
  }
  const caps = {
    memory_mb: variables.VETO_MAX_MEMORY_MB,
    processes: variables.VETO_MAX_PROCESSES,
    disk_mb: variables.VETO_MAX_DISK_MB,
    log_mb: variables.VETO_MAX_LOG_MB,
    timeout_s: variables.VETO_MAX_TIMEOUT_S,
  };
  return {
    dataFolder: dataFolder(env),
    redisUrl: variables.VETO_REDIS_URL,
    redisCa: variables.VETO_REDIS_CA,
    sentinelPassword: variables.VETO_SENTINEL_PASSWORD,
    allowedRepos: variables.VETO_ALLOWED_REPOS,
    allowedImages: variables.VETO_ALLOWED_IMAGES,
    allowedWebhooks: variables.VETO_ALLOWED_WEBHOOKS,
    publicUrl: variables.VETO_PUBLIC_URL,
    forgePollMs: variables.VETO_FORGE_POLL_S && variables.VETO_FORGE_POLL_S * 1000,
    allowNetwork: variables.VETO_NETWORK === "allow",
    labels: variables.VETO_WORKER_LABELS,
    workerWaitMs: variables.VETO_WORKER_WAIT_S * 1000,
    drainMs: variables.VETO_DRAIN_S * 1000,
    lockMs: Math.round(variables.VETO_LOCK_S * 1000),
    attempts: variables.VETO_ATTEMPTS,
    backoffMs: variables.VETO_BACKOFF_S * 1000,
    indexSize: variables.VETO_INDEX_SIZE,
    cacheBytes: variables.VETO_CACHE_GB * 1024 ** 3,
    minFreeBytes: variables.VETO_MIN_FREE_MB * 1024 ** 2,
    caps,
  };
}
