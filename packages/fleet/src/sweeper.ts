import type { Fleet } from "./fleet.ts";
import { expireUnserved } from "./ledger/labels.ts";
import { makeRoom } from "./ledger/memory.ts";
import { createRepair } from "./ledger/repair.ts";
import { noteBacklogs } from "./ledger/stats.ts";
import { startRecovery } from "./queues/recovery.ts";
import { type Part, repeat } from "./service/index.ts";

const SWEEP_MS = 2000;

/** The duties that no job prompts. Any number of processes may run them. */
export function startSweeper(fleet: Fleet): Part {
  const repair = createRepair(fleet);
  const sweep = async (): Promise<void> => {
    await fleet.service.monitor.require(["redis"]);
    await makeRoom(fleet);
    await repair();
    await expireUnserved(fleet);
    await noteBacklogs(fleet.redis);
  };
  const sweeps = repeat(SWEEP_MS, sweep, (err) => fleet.service.log.debug({ err }, "a sweep failed"));
  const recovery = startRecovery(fleet);
  return { stop: async () => void (await Promise.all([sweeps.stop(), recovery.stop()])) };
}
