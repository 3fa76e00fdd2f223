export {
  DamageError,
  type FinalizedReview,
  type ManifestQuery,
  type Records,
  type Signer,
  type Store,
  type StoredReview,
  StoreError,
  type TenantStore,
} from "./contract.ts";
export { type Finalizer, finalize } from "./finalize.ts";
export { collectGarbage, type GarbageCollected, type GarbageOptions } from "./garbage.ts";
export { storeLocation } from "./location.ts";
export { openStore } from "./open.ts";
export { generateKeyPem } from "./signing/keys.ts";
export { createSigner, loadSigner } from "./signing/signer.ts";
export { VerificationError, verifyEnvelope } from "./verify.ts";
