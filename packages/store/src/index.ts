export type { FinalizedReview, ManifestQuery, Records, Signer, Store, StoredReview, TenantStore } from "./contract.ts";
export { DamageError, StoreError } from "./errors.ts";
export { type Finalizer, finalize } from "./finalize.ts";
export { collectGarbage, type GarbageCollected, type GarbageOptions } from "./garbage.ts";
export { storeLocation } from "./location.ts";
export { openStore } from "./open.ts";
export { generateKeyPem } from "./signing/keys.ts";
export { createSigner, loadSigner } from "./signing/signer.ts";
export { VerificationError, verifyEnvelope } from "./verify.ts";
