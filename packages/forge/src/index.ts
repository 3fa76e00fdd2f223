export { type Command, commandsIn } from "./commands.ts";
export { annotationsOf } from "./comment/annotations.ts";
export { statusOf } from "./comment/answer.ts";
export { COMMENT_MARK } from "./comment/mark.ts";
export { code } from "./comment/markdown.ts";
export { renderComment } from "./comment/render.ts";
export {
  type Comment,
  type Commit,
  type Forge,
  type ForgeAccess,
  type ForgeRepository,
  isSameLogin,
  type MergeGroup,
  type Pull,
  type RepositoryInfo,
  type Status,
} from "./contract.ts";
export { type Hint, hintIn, isSignedHook } from "./hook.ts";
export { ForgeError, REQUEST_TIMEOUT_MS } from "./http.ts";
export { openForge } from "./open.ts";
export { Connections } from "./registry/connections.ts";
export { gitCredentialsFor, setFetchToken, watchOf } from "./registry/fetch-tokens.ts";
export { type Connection, type Watch, watchKey } from "./registry/records.ts";
export { type Endpoint, Endpoints, isWebhookAllowed } from "./registry/webhooks.ts";
export { replyOf } from "./reply.ts";
