import { InputError, tenantSchema } from "@veto/core";
import { z } from "zod";
import { loadCipher } from "./cipher.ts";
import type { Store } from "./contract.ts";
import type { Driver, Objects, OpenOptions } from "./driver.ts";
import { StoreAbsent, StoreError } from "./errors.ts";
import { openFolder } from "./folder/driver.ts";
import { FORMAT_FILE, TENANTS } from "./layout.ts";
import { normalizeLocation } from "./location.ts";
import { keysIn } from "./published-keys.ts";
import { recordsIn } from "./records.ts";
import { parseStored } from "./stored-json.ts";
import { tenantStore } from "./tenant.ts";

const FORMAT = "veto.store.v1";
const PROBE_TIMEOUT_MS = 2000;

/** Throws InputError for a store that can never serve, and StoreError for one that does not serve now. */
export async function openStore(
  given: string,
  env: NodeJS.ProcessEnv = process.env,
  options: OpenOptions = {},
): Promise<Store> {
  const location = normalizeLocation(given);
  const driver = await openDriver(location, env, options);
  const { objects } = driver;
  try {
    await checkFormat(objects, location, options);
  } catch (error) {
    driver.close();
    throw error;
  }
  return {
    location,
    driver,
    tenant: (name) => tenantStore(driver, name, () => loadCipher(env)),
    tenants: async () =>
      (await objects.subfolders(TENANTS)).filter((name) => tenantSchema.safeParse(name).success).sort(),
    records: (collection) => recordsIn(objects, collection),
    ...keysIn(objects),
    probe: boundedProbe(driver, location),
    close: () => driver.close(),
  };
}

async function openDriver(location: string, env: NodeJS.ProcessEnv, options: OpenOptions): Promise<Driver> {
  if (!location.startsWith("s3://")) return openFolder(location, options);
  const { openBucket } = await import("./s3/driver.ts");
  return openBucket(location, env, options);
}

async function checkFormat(objects: Objects, location: string, { create = true }: OpenOptions = {}): Promise<void> {
  const stored = await objects.get(FORMAT_FILE);
  if (!stored) {
    if (!create) throw new StoreAbsent(location);
    if (await objects.create(FORMAT_FILE, `${JSON.stringify({ schema: FORMAT })}\n`)) return;
    return checkFormat(objects, location);
  }
  const { schema } = parseStored(z.object({ schema: z.string() }), stored, FORMAT_FILE);
  if (schema !== FORMAT) {
    throw new InputError(`the store at ${location} is ${schema}, and this release reads ${FORMAT}: upgrade Veto`);
  }
}

/** Callers share the probe that is under way, so that a store that hangs does not collect one more each second. */
function boundedProbe(driver: Driver, location: string): () => Promise<void> {
  let running: Promise<void> | undefined;
  return () =>
    new Promise((resolve, reject) => {
      const late = (): void => reject(new StoreError(`the store at ${location} did not answer within two seconds`));
      const timer = setTimeout(late, PROBE_TIMEOUT_MS);
      running ??= driver.probe().finally(() => {
        running = undefined;
      });
      running.then(resolve, reject).finally(() => clearTimeout(timer));
    });
}
