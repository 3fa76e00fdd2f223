import type { Store } from "@veto/store";
import type { Redis } from "ioredis";
import type { Queues } from "./queues/queues.ts";
import type { Connection } from "./redis/connection.ts";
import type { Part, Service } from "./service/index.ts";
import type { Settings } from "./settings.ts";

/** One process's links to what the fleet shares. */
export interface Fleet extends Part {
  service: Service;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  connection: Connection;
  redis: Redis;
  queues: Queues;
  /** Throws StoreError until the store has been reached once. */
  store(): Store;
}
