/** A failover takes less. Until it is over, the old primary may still write, with the replicas that were not promoted. */
const FAILOVER_MS = 10_000;
/** A replica reports to its primary once a second. */
const MOST_LAG_S = 3;

/** How many replicas have to confirm a write. One that has gone may have been promoted, so it counts for a while longer. */
export class Replicas {
  needed = 0;
  #primary: string | undefined;
  #fewerSinceMs: number | undefined;

  /** `info` is the primary's `INFO replication`. */
  see(info: string, nowMs: number): void {
    const primary = /^master_replid:(\w+)/m.exec(info)?.[1];
    const lags = Array.from(info.matchAll(/^slave\d+:.*state=online.*lag=(\d+)/gm), ([, lag]) => Number(lag));
    const present = Math.max(Math.min(1, lags.length), lags.filter((lag) => lag <= MOST_LAG_S).length);
    const isMissingOne = primary === this.#primary && present < this.needed;
    this.#fewerSinceMs = isMissingOne ? (this.#fewerSinceMs ?? nowMs) : undefined;
    this.#primary = primary;
    if (this.#fewerSinceMs === undefined || nowMs - this.#fewerSinceMs > FAILOVER_MS) this.needed = present;
  }
}
