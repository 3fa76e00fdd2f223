import type { ReviewFilter, ReviewPage } from "@veto/core";
import type { Redis } from "ioredis";
import { LRUCache } from "lru-cache";
import { comparePositions } from "./layout.ts";
import { type Scanned, type Search, scan } from "./scan.ts";
import { SearchIndex } from "./search-index.ts";

const DEFAULT_PAGE = 50;
/** For the search indexes of all tenants together. A typical review takes 600 bytes. */
const INDEX_BYTES = 128 * 2 ** 20;
const INDEX_IDLE_MS = 24 * 3600_000;

/** Lists a tenant's reviews, in flight and finished, newest first. */
export class Listing {
  readonly #redis: Redis;
  readonly #indexes: LRUCache<string, SearchIndex>;

  constructor(redis: Redis, indexBytes = INDEX_BYTES) {
    this.#redis = redis;
    this.#indexes = new LRUCache({ maxSize: indexBytes, ttl: INDEX_IDLE_MS, ttlAutopurge: true });
  }

  async page(tenant: string, { limit = DEFAULT_PAGE, cursor, ...conditions }: ReviewFilter): Promise<ReviewPage> {
    // A position starts with its time, and `~` sorts after the bar that follows it.
    const until = conditions.until ? `${new Date(conditions.until).toISOString()}~` : "";
    const below = cursor ? Buffer.from(cursor, "base64url").toString() : until;
    const { matches, stoppedAt } = await this.#find({ tenant, conditions, below, wanted: limit + 1 });
    const last = matches.length > limit ? matches[limit - 1]?.position : stoppedAt;
    return {
      reviews: matches.slice(0, limit).map(({ row }) => row),
      next_cursor: last === undefined ? null : Buffer.from(last).toString("base64url"),
    };
  }

  /** Brings a tenant's search index up to date. Every request starts this, so a first search seldom finds it unbuilt. */
  async prepare(tenant: string): Promise<void> {
    const index = this.#indexOf(tenant);
    await index.refresh();
    // The cache takes a new size only with a new value.
    this.#indexes.delete(tenant);
    this.#indexes.set(tenant, index, { size: index.bytes + 1 });
  }

  #indexOf(tenant: string): SearchIndex {
    const known = this.#indexes.get(tenant);
    const index = known ?? new SearchIndex(this.#redis, tenant, this.#indexes.maxSize - 1);
    if (!known) this.#indexes.set(tenant, index, { size: 1 });
    return index;
  }

  async #find(search: Search): Promise<Scanned> {
    const { tenant, conditions } = search;
    const sets = setsFor(conditions);
    const index = this.#indexOf(tenant);
    if (!index.isReady || !sets.includes("done") || Object.keys(conditions).length === 0) {
      const scanned = await scan(this.#redis, sets, search);
      // The monitor reports an outage of Redis, and the next request tries again.
      this.prepare(tenant).catch(() => undefined);
      return scanned;
    }
    // In this order, a review that finishes meanwhile is found twice rather than not at all.
    const open = sets.includes("open") ? await scan(this.#redis, ["open"], search) : { matches: [] };
    await this.prepare(tenant);
    if (!index.isReady) return scan(this.#redis, sets, search);
    const all = new Map([...open.matches, ...(await index.find(search))].map((match) => [match.row.id, match]));
    const matches = [...all.values()]
      .filter(({ position }) => comparePositions(position, open.stoppedAt ?? "") >= 0)
      .sort((a, b) => comparePositions(b.position, a.position));
    return { matches, stoppedAt: open.stoppedAt };
  }
}

function setsFor({ state, outcome, reason, owner, finished_since, finished_until }: ReviewFilter): ("open" | "done")[] {
  if (state && state !== "done") return ["open"];
  return state || outcome || reason || owner || finished_since || finished_until ? ["done"] : ["open", "done"];
}
