export {
  type Caller,
  callerSchema,
  keysSchema,
  type NewToken,
  newTokenSchema,
  type Problem,
  type PublicKey,
  problemSchema,
  type Receipt,
  type ReviewFilter,
  type ReviewPage,
  type ReviewStatus,
  type ReviewSummary,
  receiptSchema,
  receiptsSchema,
  reviewFilterSchema,
  reviewPageSchema,
  reviewStatusSchema,
  reviewSummarySchema,
  SCOPES,
  type Scope,
  type SeriesView,
  STATES,
  type State,
  type Stats,
  type StatsWindow,
  seriesViewSchema,
  statsSchema,
  type Tenant,
  type TenantSettings,
  type TokenInfo,
  type TokenRequest,
  tenantInfoSchema,
  tenantSettingsSchema,
  tenantsSchema,
  tokenInfoSchema,
  tokenRequestSchema,
  tokensSchema,
  WINDOWS,
} from "./api.ts";
export { type Decision, decide } from "./decide.ts";
export { type CheckRule, demandedNames, type Need, whyUnmet } from "./demands.ts";
export { type Blobs, canonicalJson, digestOf, sha256 } from "./digest.ts";
export { keyIdOf, manifestIn } from "./envelope.ts";
export { errnoOf, InputError, messageOf, TooLargeError } from "./errors.ts";
export {
  type BlobRef,
  blobRefSchema,
  choice,
  commandSchema,
  DEFAULT_TENANT,
  digestSchema,
  nameSchema,
  tenantSchema,
} from "./fields.ts";
export {
  baseFlakesOf,
  type FlakyRequest,
  type FlakyTest,
  flakyKeySchema,
  flakyRequestSchema,
  flakyTestSchema,
  flakyTestsSchema,
} from "./flaky.ts";
export {
  type EventPage,
  type EventQuery,
  eventPageSchema,
  eventQuerySchema,
  eventSchema,
  FORGE_KINDS,
  type ForgeInfo,
  type ForgeKind,
  type ForgeRequest,
  forgeInfoSchema,
  forgeNameSchema,
  forgeRequestSchema,
  forgesSchema,
  type MergeQueue,
  mergeQueueSchema,
  mergeQueuesSchema,
  type NewWebhook,
  newWebhookSchema,
  type ReviewEvent,
  type WatchInfo,
  type WebhookInfo,
  type WebhookRequest,
  watchInfoSchema,
  watchRequestSchema,
  webAddressSchema,
  webhookInfoSchema,
  webhookRequestSchema,
  webhooksSchema,
} from "./forge-api.ts";
export {
  giveSignoff,
  NothingToSignOff,
  type SignoffRecords,
  type SignoffRequest,
  signoffRequestSchema,
  signoffsFor,
  signoffsOn,
} from "./give-signoff.ts";
export { type ImageReference, imagePrefixSchema, isImageAllowed, parseImage } from "./image.ts";
export { parseJson } from "./json.ts";
export { LIMITS } from "./limits.ts";
export {
  type LastFault,
  type LiveLog,
  liveLogQuerySchema,
  liveLogSchema,
  progressSchema,
  type ReviewProgress,
  type WorkerInfo,
  workerSchema,
  workersSchema,
} from "./live.ts";
export {
  type CheckResult,
  type Envelope,
  envelopeSchema,
  type Manifest,
  manifestSchema,
  type Reason,
  replayOf,
  type SeriesStanding,
} from "./manifest.ts";
export { weightOf } from "./objections.ts";
export { judgeOpinion, type Opinion } from "./opinion.ts";
export { EXIT_CODES, EXIT_USAGE, KINDS, type Kind, OUTCOMES, type Outcome, worstExit } from "./outcome.ts";
export {
  asksForSignoff,
  type BootstrapPolicy,
  type CoveragePolicy,
  DEFAULT_POLICY,
  holdsContract,
  type Limits,
  mergesFirst,
  POLICY_FILE,
  POLICY_SOURCES,
  type Policy,
  type PolicySections,
  type PolicySource,
  policySchema,
  policySectionsSchema,
  type ReviewPolicy,
  type ServicePolicy,
  type StepPolicy,
  strengthOf,
  usesLfs,
  usesSubmodules,
  workerLabelSchema,
} from "./policy.ts";
export { commandLine, flakeSideOf, lineRanges, needsSignoff, placeOf, signoffCommandFor } from "./presentation.ts";
export {
  Fault,
  OWNERS,
  type Owner,
  REASON_CODES,
  REASONS,
  type ReasonCode,
  type ReasonInfo,
  WARNABLE,
} from "./reasons.ts";
export {
  parseReply,
  type ReadReply,
  type ReplyOptions,
  type ReplyResult,
  type ScoreOrigin,
  type Verdict,
} from "./reply.ts";
export { ANY_REPO, isPath, isRepoAllowed, localPathOf, normalizeRepo, repoSchema } from "./repo.ts";
export {
  type Assignment,
  assignmentSchema,
  CACHES,
  type CacheName,
  type Check,
  type CoverageSummary,
  type NamedTests,
  type Objection,
  type Report,
  type Reproduction,
  type ResolvedCommits,
  type RunRecord,
  reportSchema,
  resolvedCommitsSchema,
  runRecordSchema,
  STAGES,
  type Stage,
  type Strength,
  type Subject,
  type TestSummary,
  unreviewedReport,
  type Warning,
  warningSchema,
} from "./report.ts";
export { type PolicyRequest, parsePolicyFile, resolvePolicy } from "./resolve-policy.ts";
export { retryOf } from "./retry.ts";
export {
  SECRET_BYTES,
  type Secret,
  type SecretInfo,
  type SecretKey,
  type SecretReading,
  type SecretRequest,
  secretInfoSchema,
  secretKeySchema,
  secretRequestSchema,
  secretsSchema,
} from "./secrets.ts";
export { type SeriesEntry, seriesEntrySchema, standingOf, toSeriesEntry } from "./series.ts";
export { type Signoff, type SignoffItem, type SignoffState, signoffItem, signoffSchema } from "./signoff.ts";
export { type Step, stepsOf, TEST_STEP } from "./steps.ts";
export { matchesFilter, searchTextOf, summarizeAssignment, summarizeManifest, summarizeSeries } from "./summary.ts";
export {
  type BundleTask,
  blobsOf,
  CONFIDENCES,
  type CommitTask,
  type Confidence,
  contentDigest,
  type FindingTask,
  type PatchTask,
  PRIORITIES,
  type Priority,
  parseTask,
  repoOf,
  type Task,
  type TaskInput,
  taskSchema,
  withLargeFieldsAsBlobs,
} from "./task.ts";
export { toManifest } from "./to-manifest.ts";
export { tolerant } from "./tolerant.ts";
export { assertBounded, validate } from "./validate.ts";
export { clipped, counted, listed, named, shellQuoted } from "./wording.ts";
export { tokensWrittenIn } from "./written-tokens.ts";
export { parseYamlDocuments } from "./yaml.ts";
