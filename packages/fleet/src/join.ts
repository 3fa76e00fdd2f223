import { InputError } from "@veto/core";
import { moveToForgeKey, openStore, type Store, StoreError, storeLocation } from "@veto/store";
import type { Fleet } from "./fleet.ts";
import { bindToStore, identityOf, openStoreOf, type StoreIdentity } from "./ledger/identity.ts";
import { migrate } from "./ledger/migration.ts";
import { Queues } from "./queues/queues.ts";
import { redisAddress } from "./redis/address.ts";
import { Connection } from "./redis/connection.ts";
import { type Service, within } from "./service/index.ts";
import type { Settings } from "./settings.ts";

const FIRST_CONTACT_MS = 10_000;

/**
 * Refuses a Redis or a store that could never serve, such as one that evicts keys. One that is merely down is no
 * reason not to start: the service is then not ready, and says why, until it is back.
 */
export async function joinFleet(
  service: Service,
  settings: Settings,
  env: NodeJS.ProcessEnv,
  { adoptStore = false, holdsForgeKey = false } = {},
): Promise<Fleet> {
  const location = storeLocation(env);
  const connection = new Connection(redisAddress(settings));
  const queues = new Queues(connection.redis);
  let store: Store | undefined;
  let opening: Promise<Store> | undefined;
  let identity: StoreIdentity | undefined;
  let migrating: Promise<void> | undefined;
  const probeRedis = async (): Promise<void> => {
    await connection.probe();
    if (identity) await bindToStore(connection.redis, identity, adoptStore);
    // A large backlog takes longer than a probe may, and the service is not ready until it is over.
    migrating ??= migrate(fleet).catch((error: unknown) => {
      migrating = undefined;
      throw error;
    });
    await migrating;
  };
  const open = async (): Promise<Store> => {
    const opened = await (adoptStore ? openStore(location, env) : openStoreOf(connection, location, env));
    try {
      const records = holdsForgeKey ? await moveToForgeKey(opened, env) : 0;
      if (records > 0) service.log.info({ records }, "forges and webhooks are now encrypted with VETO_FORGE_KEY");
      return opened;
    } catch (error) {
      opened.close();
      throw error;
    }
  };
  const probeStore = async (): Promise<void> => {
    opening ??= open().catch((error: unknown) => {
      opening = undefined;
      throw error;
    });
    store = await opening;
    await store.probe();
    if (identity) return;
    identity = await identityOf(store);
    // No work may start before Redis has been held against it.
    await service.monitor.problems(["redis"], 0);
  };
  const fleet: Fleet = {
    service,
    settings,
    env,
    connection,
    redis: connection.redis,
    queues,
    store() {
      if (!store) throw new StoreError(`the store ${location} has not been reached yet`);
      return store;
    },
    async stop() {
      service.monitor.stop();
      await queues.close();
      connection.redis.disconnect();
      store?.close();
    },
  };

  for (const contact of [probeStore, () => connection.settle().then(probeRedis)]) {
    await within(FIRST_CONTACT_MS, contact()).catch(async (error: unknown) => {
      if (!(error instanceof InputError)) return;
      await fleet.stop();
      throw error;
    });
  }
  service.monitor.watch("redis", probeRedis);
  service.monitor.watch("store", probeStore);
  return fleet;
}
