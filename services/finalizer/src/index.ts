export { finalize } from "./finalize.ts";
export { startFinalizer } from "./finalizer.ts";
export { loadSigner } from "./signing-key.ts";
