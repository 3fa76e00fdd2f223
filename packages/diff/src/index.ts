export type { CleanPatch } from "./clean-patch.ts";
export type { FileDiff } from "./files.ts";
export { type Diff, type DiffError, MAX_DIFF_BYTES, parseDiff } from "./parse.ts";
export type { DiffErrorCode } from "./refusal.ts";
export type { Side, Status } from "./section.ts";
