// Many workers in one process. Each is a real worker with links of its own to Redis and the store, but its checks are a wait.
import { setTimeout as sleep } from "node:timers/promises";
import { createService, joinFleet, readSettings } from "@veto/fleet";
import { createChecker } from "@veto/review";
import { openSandbox, sandboxOptions } from "@veto/sandbox";
import { startWorker } from "@veto/worker";
import { Registry } from "prom-client";

const { env } = process;
const [count, reviewMs] = process.argv.slice(2).map(Number);
const settings = readSettings(env);
const sandbox = () => openSandbox(sandboxOptions(env));
const real = createChecker({ cacheFolder: `${settings.dataFolder}/cache`, sandbox, worker: "stand-in", env });
let first;

/** Every task is the same change, so the first real report serves for all. */
const standIn = {
  async review(assignment, options) {
    const waited = sleep(reviewMs, undefined, { signal: options.signal });
    let resolved;
    first ??= real
      .review(assignment, { ...options, onResolved: async (commits) => (resolved = commits) })
      .then((report) => ({ report, resolved }));
    const { report, resolved: commits } = await first;
    await options.onResolved(commits);
    options.onStage("tests");
    options.onCommand("tests", "head");
    options.onOutput(Buffer.from("ok\n"));
    await waited;
    return { ...report, ...assignment };
  },
  audit: async () => {},
  close: async () => {},
};

const shared = createService("worker", { env, stdout: process.stdout });
for (let started = 0; started < count; started++) {
  // Node's own metrics are those of the whole process, so a worker here has none.
  const service = { ...shared, registry: new Registry(), monitor: new shared.monitor.constructor(shared.log) };
  await startWorker(await joinFleet(service, settings, env), { concurrency: 1, standIn });
}
process.send("ready");
