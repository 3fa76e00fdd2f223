// What a program gets from `import … from "veto"`.

export { VerificationError, verifyEnvelope } from "@veto/attest";
export {
  type BlobRef,
  type Caller,
  type CheckResult,
  type CoverageSummary,
  type Envelope,
  EXIT_CODES,
  InputError,
  type Kind,
  LIMITS,
  type Manifest,
  type NewToken,
  OUTCOMES,
  type Outcome,
  type Owner,
  type Policy,
  type Problem,
  type PublicKey,
  REASONS,
  type Reason,
  type ReasonCode,
  type Receipt,
  type ReviewFilter,
  type ReviewPage,
  type ReviewStatus,
  type ReviewSummary,
  type Scope,
  type SeriesView,
  type State,
  type Stats,
  type StatsWindow,
  type Subject,
  type Task,
  type TaskInput,
  type Tenant,
  type TenantSettings,
  type TestSummary,
  type TokenInfo,
  type TokenRequest,
  type Verdict,
  type Warning,
} from "@veto/core";
export { type CallOptions, VetoClient, type WaitOptions } from "./client.ts";
export { clientFromEnv, tokenFromEnv } from "./environment.ts";
export { VetoError, type VetoErrorCode } from "./errors.ts";
export type { ClientOptions } from "./transport.ts";
