export { BaseRuns } from "./base-runs.ts";
export { Cache } from "./cache/cache.ts";
export { isDiskFull } from "./cache/disk.ts";
export { trimCaches } from "./cache/trim.ts";
export type { Edits } from "./edits.ts";
export { type Repository, type Snapshot, withRepository } from "./repository.ts";
export { hitLimit, isGreen, type Run, type Runnable, type Side } from "./run.ts";
export { Workspace } from "./workspace.ts";
