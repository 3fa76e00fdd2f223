import { InputError } from "@veto/core";
import type { Store } from "./contract.ts";
import type { Objects } from "./driver.ts";
import type { DamageError } from "./errors.ts";
import { hashed, pathsOf } from "./layout.ts";

export interface RetentionOptions {
  /** A manifest goes once its review has been finished for this long. */
  olderThanMs: number;
  dryRun?: boolean;
  /** A manifest whose age cannot be read stays. */
  onDamage(error: DamageError): void;
}

/** In a dry run, what would have happened. */
export interface Expired {
  manifests: number;
  removedManifests: number;
}

const REMOVED_AT_ONCE = 32;

/** Removes old manifests. A series goes whole, once its last attempt is old, so that no history has a gap. */
export async function expireManifests(store: Store, options: RetentionOptions): Promise<Expired> {
  const { olderThanMs, dryRun = false, onDamage } = options;
  if (!(olderThanMs >= 0)) throw new InputError("the retention must be a duration of zero or more");
  const { objects, envelopes } = store.driver;
  const cutoffMs = Date.now() - olderThanMs;
  const result = { manifests: 0, removedManifests: 0 };
  for (const tenant of await store.tenants()) {
    const paths = pathsOf(tenant);
    const liveSeries = await expireSeries(objects, paths.series, cutoffMs, dryRun);
    const expired: string[] = [];
    for await (const { id, run, series } of store.tenant(tenant).manifests({ onDamage })) {
      const isOld = Date.parse(run.finished_at) <= cutoffMs && !(series && liveSeries.has(hashed(series.name)));
      if (isOld) expired.push(hashed(id));
      else result.manifests += 1;
    }
    result.removedManifests += expired.length;
    while (!dryRun && expired.length > 0) {
      await Promise.all(expired.splice(-REMOVED_AT_ONCE).map((name) => envelopes.remove(paths.manifests, name)));
    }
  }
  return result;
}

/** Comes first, since a series' last record would write its manifest again. Returns the series that stay. */
async function expireSeries(objects: Objects, folder: string, cutoffMs: number, dryRun: boolean): Promise<Set<string>> {
  const lengths = new Map<string, number>();
  const live = new Set<string>();
  for await (const { name, modifiedMs } of objects.list(folder)) {
    const [, series, number] = /^([\da-f]{64})-(\d+)\.json$/.exec(name) ?? [];
    if (!series) continue;
    lengths.set(series, Math.max(lengths.get(series) ?? 0, Number(number)));
    if (modifiedMs > cutoffMs) live.add(series);
  }
  for (const [series, length] of lengths) {
    const pathOf = (number: number): string => `${folder}/${series}-${number}.json`;
    // A listing can be minutes old, and the series may have woken up since.
    if (live.has(series) || (await objects.stat(pathOf(length + 1)))) live.add(series);
    // From the end, so that a run which is cut short leaves no gap.
    else if (!dryRun) for (let number = length; number > 0; number--) await objects.remove(pathOf(number));
  }
  return live;
}
