import type { Envelope } from "@veto/core";

/** The same envelope as a Sigstore bundle. Only in this form does cosign match a subject's `gitCommit` digest. */
export function toSigstoreBundle(envelope: Envelope): object {
  return {
    mediaType: "application/vnd.dev.sigstore.bundle.v0.3+json",
    verificationMaterial: { publicKey: { hint: envelope.signatures[0]?.keyid } },
    dsseEnvelope: envelope,
  };
}
