import { openStore, type Store, storeLocation } from "@veto/store";

/**
 * A key is made only for the data folder's own store. So a shell that names the fleet's store, but does not hold its
 * key, keeps its reviews in the data folder.
 */
export function localSettings(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return env.VETO_SIGNING_KEY ? env : { ...env, VETO_STORE: undefined };
}

export function openLocalStore(env: NodeJS.ProcessEnv): Promise<Store> {
  return openStore(storeLocation(localSettings(env)), localSettings(env));
}
