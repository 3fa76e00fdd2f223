import { digestOf } from "@veto/core";
import { type Fleet, onBroadcast, type Part, within } from "@veto/fleet";
import { type Connection, Connections, type Hint, type Watch, watchKey } from "@veto/forge";
import { createMetrics } from "./metrics.ts";
import type { Changes } from "./reconciler.ts";
import { Reviews } from "./reviews.ts";
import { repeatOnWakeup } from "./wakeup.ts";
import { Watcher } from "./watcher.ts";
import { startWebhooks } from "./webhooks/webhooks.ts";

const RELOAD_MS = 10_000;

/** Serves every watched repository, and delivers outgoing webhooks. `publicUrl` is where forges and people reach Veto now. */
export function startForgeService(fleet: Fleet, publicUrl = fleet.settings.publicUrl): Part {
  const { log, registry } = fleet.service;
  const connections = new Connections(fleet);
  /** By a digest of the watch and its forge, so that a change to either starts a new one. */
  const watchers = new Map<string, Watcher>();
  /** A webhook is moved once, or two services with different addresses would take turns for ever. */
  const checkedHooks = new Set<string>();
  const metrics = createMetrics(registry, () =>
    [...watchers.values()]
      .flatMap(({ state }) => [...(state?.queues.values() ?? [])])
      .flatMap(({ entries }) => entries.map(({ queuedAtMs }) => queuedAtMs)),
  );

  async function ensureWatcher(key: string, connection: Connection, watch: Watch): Promise<void> {
    if (!watchers.has(key)) {
      // A forge's repositories share one client, and so one rate limit.
      const sibling = [...watchers.values()].find(
        ({ options }) => options.connection.encrypted === connection.encrypted,
      );
      const forge = sibling?.options.forge ?? (await connections.open(connection));
      const reviews = new Reviews(fleet, connection, publicUrl ?? watch.public_url);
      watchers.set(key, new Watcher({ fleet, connection, forge, watch, reviews, metrics }));
    }
    if (publicUrl !== undefined && publicUrl !== watch.public_url && !checkedHooks.has(key)) {
      await connections.watch(connection, watch.repository, publicUrl);
      log.info({ repository: watch.repository }, "the webhook was moved to the fleet's new address");
      watchers.get(key)?.notify((changes) => noteHint(changes, undefined));
    }
    checkedHooks.add(key);
  }

  async function reload(): Promise<void> {
    const all = await connections.all();
    const wanted = (await connections.watches()).flatMap((watch) =>
      all
        .filter(({ name }) => name === watch.forge)
        .map((connection) => ({ key: digestOf([watchKey(watch), connection, watch.repository]), connection, watch })),
    );
    for (const [key, watcher] of [...watchers].filter(([known]) => !wanted.some(({ key }) => key === known))) {
      await watcher.stop();
      watchers.delete(key);
    }
    for (const { key, connection, watch } of wanted) {
      await ensureWatcher(key, connection, watch).catch((err: unknown) => {
        metrics.errors.inc({ kind: connection.kind });
        log.error({ err, forge: connection.name, repository: watch.repository }, "a repository cannot be watched");
      });
    }
  }

  const reloading = repeatOnWakeup(RELOAD_MS, reload, (err) => log.warn({ err }, "the forges cannot be read"));
  const parts = [
    onBroadcast(fleet.connection, "connections", reloading.wake),
    onBroadcast(fleet.connection, "hints", (hint) => {
      for (const watcher of watchers.values()) {
        const { forge, repository } = watcher.options.watch;
        if (hint && (hint.forge !== forge || hint.repository.toLowerCase() !== repository.toLowerCase())) continue;
        watcher.notify((changes) => noteHint(changes, hint));
      }
    }),
    onBroadcast(fleet.connection, "finished", (finished) => {
      for (const watcher of watchers.values()) {
        if (finished?.tenant === watcher.options.watch.tenant) watcher.notifyFinished(finished.ids);
      }
    }),
    startWebhooks(fleet, metrics),
    reloading,
  ];
  async function stop(): Promise<void> {
    const stopAll = (all: Iterable<Part>) => Promise.all([...all].map((part) => part.stop()));
    await Promise.all([stopAll(parts), stopAll(watchers.values())]);
    // The last reload may have started one more.
    await stopAll(watchers.values());
  }
  // A request that is cut off is no worse than a kill, which every step survives.
  return { stop: () => within(fleet.settings.drainMs, stop()).catch(() => undefined) };
}

function noteHint(changes: Changes, hint: Hint | undefined): void {
  if (!hint) changes.poll = true;
  else if (hint.pull === undefined) changes.branches = true;
  else changes.pulls.add(hint.pull);
}
