const KB = 1024;
const MB = 1024 * KB;

/** Every limit on input. docs/reference/api.md lists them. */
export const LIMITS = {
  patchBytes: 64 * MB,
  /** A larger diff is judged, but not kept for people to read. */
  shownDiffBytes: 16 * MB,
  blobBytes: 128 * MB,
  requestBytes: 16 * MB,
  tasksPerRequest: 1000,
  requestValues: 500_000,
  /** A longer patch leaves the task for the store, so that Redis and manifests stay small. */
  inlinePatchBytes: 8 * KB,
  /** A task without its patch. */
  taskBytes: 512 * KB,
  taskValues: 20_000,
  /** All of a task's labels, which stay in the index after it is done. */
  labelBytes: 4 * KB,
  /** A request about tokens or tenants. */
  settingsBytes: 128 * KB,
  replyBytes: 256 * KB,
  policyBytes: 128 * KB,
  nesting: 64,
  yamlAliases: 100,
  waitSeconds: 300,
  pageSize: 500,
} as const;
