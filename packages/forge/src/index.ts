export { type Command, commandsIn } from "./commands.ts";
export { annotationsOf } from "./comment/annotations.ts";
export { statusOf } from "./comment/answer.ts";
export { COMMENT_MARK } from "./comment/mark.ts";
export { code } from "./comment/markdown.ts";
export { renderComment } from "./comment/render.ts";
export {
  type Comment,
  type Forge,
  type ForgeAccess,
  type ForgeRepository,
  isSameLogin,
  type LandingWays,
  type MergeGroup,
  mayWrite,
  type Pull,
  type PullReview,
  type RepositoryInfo,
  type Status,
} from "./contract.ts";
export { type Hint, hintIn, isSignedHook } from "./hook.ts";
export { ForgeError, ifStatus, REQUEST_TIMEOUT_MS } from "./http.ts";
export { type Commit, LandingClone } from "./landing/clone.ts";
export { openForge } from "./open.ts";
export { Connections } from "./registry/connections.ts";
export { gitCredentialsFor, setFetchToken, watchOf } from "./registry/fetch-tokens.ts";
export { Freezes } from "./registry/freezes.ts";
export { type Connection, type Watch, watchKey } from "./registry/records.ts";
export { hookAddress, isNamedBy, ownerIn, Watching } from "./registry/watching.ts";
export { type Endpoint, Endpoints, isWebhookAllowed } from "./registry/webhooks.ts";
export { readStanding } from "./reply.ts";
export { Addressees } from "./signers/addressees.ts";
export {
  findReviewedPull,
  identify,
  oauthServer,
  readableWatches,
  signableItems,
  withdrawableItems,
} from "./signers/people.ts";
export { findSigners, findSignoffRight, findWithdrawable, ownersToAsk, type Signers } from "./signers/rule.ts";
