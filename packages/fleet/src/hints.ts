import type { Redis } from "ioredis";
import { PREFIX } from "./ledger/layout.ts";
import { within } from "./service/index.ts";

const PATIENCE_MS = 1000;

export interface Hints {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown, keptS: number): Promise<void>;
}

/** What a tenant's reviews note for later ones. A hint only saves time, so a Redis that is down or full just has none. */
export function hintsOf(redis: Redis, tenant: string): Hints {
  const keyOf = (key: string): string => `${PREFIX}hint:${tenant}:${key}`;
  return {
    get: (key) =>
      within(PATIENCE_MS, redis.get(keyOf(key)))
        .then((json): unknown => JSON.parse(json ?? "null"))
        .catch(() => undefined),
    async set(key, value, keptS) {
      await within(PATIENCE_MS, redis.set(keyOf(key), JSON.stringify(value), "EX", keptS)).catch(() => undefined);
    },
  };
}
