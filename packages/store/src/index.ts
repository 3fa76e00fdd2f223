export { allowedReposOf, defaultAllowedRepos, TENANT_RECORDS } from "./allowed-repos.ts";
export { type Cipher, type KeySetting, loadCipher } from "./cipher.ts";
export type * from "./contract.ts";
export { DamageError, StoreError } from "./errors.ts";
export type { FlakyTests } from "./flaky.ts";
export { collectGarbage, type GarbageCollected, type GarbageOptions } from "./garbage.ts";
export { storeLocation, usesDefaultStore } from "./location.ts";
export { openStore } from "./open.ts";
