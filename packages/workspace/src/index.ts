export { Cache } from "./cache/cache.ts";
export { isDiskFull } from "./cache/disk.ts";
export { trimCaches } from "./cache/trim.ts";
export { Changes, foldersAbove, type Listing, parentOf } from "./changes.ts";
export type { Edits } from "./edits.ts";
export { Environments } from "./environment.ts";
export { type Overlay, readOverlay } from "./overlay.ts";
export { addTouch, hasTouched, joinReads, noReads, type Reads, readsSchema, toJson } from "./reads.ts";
export { type Repository, type RepositoryRequest, type Snapshot, withRepository } from "./repository.ts";
export {
  blocked,
  hitLimit,
  isGreen,
  type Outputs,
  type Run,
  type Runnable,
  type RunRequest,
  type ServiceFailure,
  type Side,
  type StepReads,
} from "./run.ts";
export { listingSchema, mapSchema, runFromBytes, runToBytes, storable, storedRunSchema } from "./run-bytes.ts";
export type { WorkspaceOptions } from "./trees.ts";
export { Workspace } from "./workspace.ts";
