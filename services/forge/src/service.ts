import { digestOf } from "@veto/core";
import { type Fleet, onBroadcast, type Part, recordAudit, repeat, watchKeysOf, within } from "@veto/fleet";
import { type Connection, Connections, type Forge, isSameLogin, type Watch, Watching, watchKey } from "@veto/forge";
import { noteHint } from "./changes.ts";
import { createMetrics } from "./metrics.ts";
import { Reviews } from "./reviews.ts";
import { Watcher } from "./watcher.ts";
import { startWebhooks } from "./webhooks/webhooks.ts";

const RELOAD_MS = 10_000;
/** How often the owners that are watched whole are asked for new repositories, unless VETO_FORGE_POLL_S says. */
const DISCOVERY_MS = 300_000;

/** Serves every watched repository, and delivers outgoing webhooks. `publicUrl` is where forges and people reach Veto now. */
export function startForgeService(fleet: Fleet, publicUrl = fleet.settings.publicUrl): Part {
  const { log, registry } = fleet.service;
  const connections = new Connections(fleet);
  /** A forge's repositories share one client, and so one rate limit. */
  const clients = new Map<string, { digest: string; forge: Forge }>();
  /** By a digest of the watch and its forge, so that a change to either starts a new one. */
  const watchers = new Map<string, Watcher>();
  /** A webhook is moved once, or two services with different addresses would take turns for ever. */
  const movedHooks = new Set<string>();
  const renamed = new Set<string>();
  const metrics = createMetrics(registry, () =>
    [...watchers.values()]
      .flatMap(({ state }) => [...(state?.queues.values() ?? [])])
      .flatMap(({ entries }) => entries.map(({ queuedAtMs }) => queuedAtMs)),
  );
  const noteFailure = (connection: Connection, repository: string) => (err: unknown) => {
    metrics.errors.inc({ kind: connection.kind });
    log.error({ err, forge: connection.name, repository }, "a repository cannot be watched");
  };

  async function openClient(connection: Connection): Promise<{ forge: Forge; watching: Watching }> {
    const [known, digest] = [clients.get(connection.name), digestOf(connection)];
    const forge = known?.digest === digest ? known.forge : await connections.open(connection);
    clients.set(connection.name, { digest, forge });
    return { forge, watching: new Watching(fleet, connection, forge) };
  }

  async function ensureWatcher(key: string, connection: Connection, watch: Watch): Promise<void> {
    const { forge, watching } = await openClient(connection);
    const [place, address] = [watchKey(watch), publicUrl ?? watch.public_url];
    // A watch that does not say whether it polls has a webhook that reports no statuses.
    const isOutdated = (address !== watch.public_url || watch.polls === undefined) && !movedHooks.has(place);
    if (renamed.delete(place) || isOutdated) {
      const isRenewed = await watching
        .renew(watch, address)
        .then(() => true, noteFailure(connection, watch.repository));
      if (isRenewed) {
        movedHooks.add(place);
        log.info(
          { repository: watch.repository },
          "the repository is watched anew, with its webhook and name of today",
        );
        return reloading.wake();
      }
    } else movedHooks.add(place);
    if (watchers.has(key)) return;
    const onRenamed = (): void => {
      renamed.add(place);
      reloading.wake();
    };
    const reviews = new Reviews(fleet, connection, watch, address);
    const reviveHook = () => watching.reviveHook(watch);
    watchers.set(key, new Watcher({ fleet, connection, forge, watch, reviews, metrics, onRenamed, reviveHook }));
  }

  async function reload(): Promise<void> {
    const all = await connections.all();
    const wanted = (await connections.watches()).flatMap((watch) =>
      all
        .filter(({ name }) => name === watch.forge)
        .map((connection) => ({ key: digestOf([connection, watch]), connection, watch })),
    );
    for (const [key, watcher] of [...watchers].filter(([known]) => !wanted.some(({ key }) => key === known))) {
      await watcher.stop();
      watchers.delete(key);
      const place = watchKey(watcher.options.watch);
      if (!wanted.some(({ watch }) => watchKey(watch) === place)) await fleet.redis.del(watchKeysOf(place).state);
    }
    for (const { key, connection, watch } of wanted) {
      await ensureWatcher(key, connection, watch).catch(noteFailure(connection, watch.repository));
    }
  }

  async function discover(): Promise<void> {
    for (const connection of await connections.all()) {
      const { watching } = await openClient(connection);
      for (const settings of await connections.ownerWatches(connection.name)) {
        const { owner } = settings;
        const options = { ...settings, public_url: publicUrl ?? settings.public_url };
        const names = await watching.unwatched(owner, settings.except).catch(noteFailure(connection, owner));
        for (const name of names ?? []) {
          const { watch } = (await watching.watch(name, options).catch(noteFailure(connection, name))) ?? {};
          if (!watch) continue;
          const entry = { by: `forge:${watch.forge}`, target: watch.forge, repo: watch.address };
          await recordAudit(fleet, watch.tenant, { action: "forge.watched", ...entry });
          reloading.wake();
        }
      }
    }
  }

  const onError = (err: unknown): void => log.warn({ err }, "the forges cannot be read");
  const reloading = repeat(RELOAD_MS, reload, onError);
  const discovering = repeat(fleet.settings.forgePollMs ?? DISCOVERY_MS, discover, onError);
  const parts = [
    onBroadcast(fleet.connection, "connections", reloading.wake),
    onBroadcast(fleet.connection, "hints", (hint) => {
      const ofForge = [...watchers.values()].filter(({ options }) => !hint || options.watch.forge === hint.forge);
      const named = ofForge.filter(({ options }) => hint && isSameLogin(options.watch.repository, hint.repository));
      for (const watcher of hint ? named : ofForge) watcher.notify((changes) => noteHint(changes, hint));
    }),
    onBroadcast(fleet.connection, "finished", (finished) => {
      for (const watcher of watchers.values()) {
        if (finished?.tenant === watcher.options.watch.tenant) watcher.notifyFinished(finished.ids);
      }
    }),
    startWebhooks(fleet, metrics),
    reloading,
    discovering,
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
