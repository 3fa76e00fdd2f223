import { join } from "node:path";
import type { Fleet } from "@veto/fleet";
import { type Checker, createChecker } from "@veto/review";
import { openSandbox, sandboxOptions } from "@veto/sandbox";
import type { WorkerContext } from "./context.ts";

/** Throws unless the sandbox works. The checker depends on what Redis says of itself, so it waits for the first task. */
export async function prepareChecker(
  { fleet, name, metrics }: Pick<WorkerContext, "fleet" | "name" | "metrics">,
  unsafeNoSandbox: boolean,
): Promise<{ get(): Promise<Checker>; close(): Promise<void> }> {
  const { settings, env, service } = fleet;
  const sandbox = await openSandbox(sandboxOptions(env, { unsafeNoSandbox }));
  if (unsafeNoSandbox) service.log.warn("--unsafe-no-sandbox: changes run on this host, unconfined");
  let opened: Checker | undefined;
  return {
    async get() {
      if (opened) return opened;
      const refusal = await networkRefusal(fleet);
      opened ??= createChecker({
        cacheFolder: join(settings.dataFolder, "cache"),
        cacheBytes: settings.cacheBytes,
        sandbox: async () => sandbox,
        worker: name,
        labels: settings.labels,
        env,
        caps: settings.caps,
        allowedImages: settings.allowedImages ?? [],
        networkRefusal: refusal,
        onCache: (cache, hit) => metrics.caches.inc({ cache, result: hit ? "hit" : "miss" }),
      });
      return opened;
    },
    close: async () => opened?.close(),
  };
}

/** Whoever can write to Redis can get a report signed, so one wrong entry in VETO_BOOTSTRAP_HOSTS must not be enough. */
async function networkRefusal({ settings, connection }: Fleet): Promise<string | undefined> {
  if (!settings.allowNetwork) return "the operator has set VETO_NETWORK=deny";
  if (await connection.isOpenToNetwork())
    return "Redis takes commands without a password; give it one, or put it on a unix socket";
  return undefined;
}
