import { InputError } from "@veto/core";
import { openStore, type Store, StoreError, storeLocation } from "@veto/store";
import type { Redis } from "ioredis";
import { Tickets } from "./ledger/tickets.ts";
import { redisAddress } from "./redis/address.ts";
import { Connection } from "./redis/connection.ts";
import { type Part, type Service, within } from "./service/index.ts";
import type { Settings } from "./settings.ts";

/** One process's links to what the fleet shares. */
export interface Fleet extends Part {
  service: Service;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  connection: Connection;
  redis: Redis;
  tickets: Tickets;
  /** Throws StoreError until the store has been reached once. */
  store(): Store;
}

const FIRST_CONTACT_MS = 10_000;

/**
 * Refuses a Redis or a store that could never serve, such as one that evicts keys. One that is merely down is no
 * reason not to start: the service is then not ready, and says why, until it is back.
 */
export async function joinFleet(service: Service, settings: Settings, env: NodeJS.ProcessEnv): Promise<Fleet> {
  const location = storeLocation(env);
  const connection = new Connection(redisAddress(settings));
  const tickets = new Tickets(connection.redis);
  let store: Store | undefined;
  let opening: Promise<Store> | undefined;
  const probeStore = async (): Promise<void> => {
    opening ??= openStore(location, env).catch((error: unknown) => {
      opening = undefined;
      throw error;
    });
    store = await opening;
    await store.probe();
  };
  const fleet: Fleet = {
    service,
    settings,
    env,
    connection,
    redis: connection.redis,
    tickets,
    store() {
      if (!store) throw new StoreError(`the store ${location} has not been reached yet`);
      return store;
    },
    async stop() {
      service.monitor.stop();
      await tickets.close();
      connection.redis.disconnect();
      store?.close();
    },
  };

  const contacts = [connection.settle().then(() => connection.probe()), probeStore()];
  for (const contact of await Promise.allSettled(contacts.map((work) => within(FIRST_CONTACT_MS, work)))) {
    if (contact.status === "fulfilled" || !(contact.reason instanceof InputError)) continue;
    await fleet.stop();
    throw contact.reason;
  }
  service.monitor.watch("redis", () => connection.probe());
  service.monitor.watch("store", probeStore);
  return fleet;
}
