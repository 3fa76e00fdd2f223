import type { Manifest } from "@veto/core";
import type { Fleet } from "./fleet.ts";
import { Completion } from "./ledger/completion.ts";
import { HASH_LENGTH, PREFIX } from "./ledger/layout.ts";

const PAGE = 200;

/** Rebuilds the index from the store, while the fleet runs. Returns how many manifests each tenant has. */
export async function reindex(fleet: Fleet, onDamage: (error: Error) => void): Promise<Record<string, number>> {
  const completion = new Completion(fleet.redis, fleet.settings.indexSize);
  const counts = new Map<string, number>();
  for (const tenant of await fleet.store().tenants()) {
    await completion.clear(tenant);
    const page: Manifest[] = [];
    let count = 0;
    for await (const manifest of fleet.store().tenant(tenant).manifests({ onDamage })) {
      count += 1;
      if (page.push(manifest) === PAGE) await completion.index(page.splice(0));
    }
    await completion.index(page);
    counts.set(tenant, count);
  }
  return Object.fromEntries(counts);
}

/** The blobs that tasks in flight still need, as `TENANT/DIGEST`. A newer release's task may name one in any field. */
export async function blobsInFlight({ redis }: Fleet): Promise<Set<string>> {
  const needed = new Set<string>();
  for (const tenant of await redis.hkeys(`${PREFIX}bytes`)) {
    for (let after = "-"; after; ) {
      const positions = await redis.zrangebylex(`${PREFIX}open:${tenant}`, after, "+", "LIMIT", 0, PAGE);
      const bodyOf = (position: string) =>
        redis.hget(`${PREFIX}task:${tenant}:${position.slice(-HASH_LENGTH)}`, "body");
      for (const body of await Promise.all(positions.map(bodyOf))) {
        for (const digest of body?.match(/sha256:[0-9a-f]{64}/g) ?? []) needed.add(`${tenant}/${digest}`);
      }
      after = positions.length === PAGE ? `(${positions.at(-1)}` : "";
    }
  }
  return needed;
}
