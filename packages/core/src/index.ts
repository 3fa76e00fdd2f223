export {
  type AuditEntry,
  type AuditEvent,
  type AuditEventPage,
  type AuditFilter,
  type AuditPage,
  auditEntrySchema,
  auditEventPageSchema,
  auditEventSchema,
  auditFilterSchema,
  auditPageSchema,
  isAboutReviews,
  matchesAuditFilter,
  type NewAuditEntry,
} from "./access/audit.ts";
export {
  ACCOUNT_FILES_SHOWN,
  type Account,
  type AccountBlob,
  type AccountRange,
  accountBlobSchema,
  accountLine,
  FILE_STATUSES,
  type FileStatus,
  listFiles,
  meaningOf,
} from "./account.ts";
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
  repositoriesSchema,
  reviewFilterSchema,
  reviewPageSchema,
  reviewStatusSchema,
  reviewSummarySchema,
  SCOPES,
  type Scope,
  type Sequel,
  type SeriesView,
  STATES,
  type State,
  type Stats,
  type StatsWindow,
  sequelSchema,
  seriesViewSchema,
  signInForgesSchema,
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
export type { Behaviour, Witness } from "./behaviour.ts";
export { CHECKS } from "./checks.ts";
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
  flakesToRecord,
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
  type Freeze,
  type FreezeRequest,
  forgeInfoSchema,
  forgeNameSchema,
  forgeRequestSchema,
  forgesSchema,
  freezeRequestSchema,
  freezesSchema,
  type GateCheck,
  gateChecksSchema,
  type MergeQueue,
  mergeQueueSchema,
  mergeQueuesSchema,
  type NewWebhook,
  newWebhookSchema,
  type ReviewEvent,
  repositoryQuerySchema,
  type WatchInfo,
  type WatchRequest,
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
  itemsToSignOff,
  NothingToSignOff,
  type SignoffRecords,
  type SignoffRequest,
  signoffRequestSchema,
  signoffsChanged,
  signoffsFor,
  signoffsHeld,
  signoffsOn,
  signoffsToWithdraw,
  takeBackSignoff,
  type WithdrawalRequest,
  withdrawalRequestSchema,
} from "./give-signoff.ts";
export { type ImageReference, imagePrefixSchema, isImageAllowed, parseImage } from "./image.ts";
export { changeName, changeNameAhead, inboxAmong, inboxRow } from "./inbox.ts";
export { parseJson } from "./json.ts";
export { LIMITS } from "./limits.ts";
export {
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
export { digestOfPolicy } from "./policy/digest.ts";
export { assertEnforceableMinimum } from "./policy/minimum.ts";
export { type PolicyRequest, parsePolicyFile, resolvePolicy } from "./policy/resolve.ts";
export { mergesFirst, type Rules, rulesOf } from "./policy/rules.ts";
export {
  type BootstrapPolicy,
  type CoveragePolicy,
  DEFAULT_POLICY,
  type Limits,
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
  workerLabelSchema,
} from "./policy/schema.ts";
export { checkNameOf, RERUN_S, runsTests, type Step, stepNamed, stepsOf, TEST_STEP } from "./policy/steps.ts";
export {
  branchNames,
  commandLine,
  flakeSideOf,
  lineRanges,
  messageBesideWitness,
  needsSignoff,
  placeOf,
  signoffCommandFor,
  visible,
} from "./presentation.ts";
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
  type Evidence,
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
export { matchesFilter, summarizeAssignment, summarizeManifest, summarizeSeries } from "./summary.ts";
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
export { type KnownWarning, WARNINGS, type WarningCode } from "./warnings.ts";
export { clipped, counted, listed, named, shellQuoted } from "./wording.ts";
export { parseYamlDocuments } from "./yaml.ts";
