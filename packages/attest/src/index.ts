export { generateKeyPem } from "./keys.ts";
export { createSigner, type Signer } from "./signer.ts";
export { toSigstoreBundle } from "./sigstore.ts";
export { VerificationError, verifyEnvelope } from "./verify.ts";
