const MB = 1024 * 1024;

/** Every limit on what a test run writes for Veto to read. docs/reference/runners.md lists them. */
export const REPORT_LIMITS = {
  /** All the files of one report together. */
  bytes: 64 * MB,
  files: 10_000,
  tests: 500_000,
  nesting: 64,
  pathChars: 4096,
  /** Later failures have no excerpt. */
  excerpts: 1000,
  /** One attribute, comment or tag of an XML report. */
  xmlTokenBytes: 4 * MB,
} as const;

/** A report cannot be believed. The message completes "the report …". */
export class InvalidReport extends Error {
  override name = "InvalidReport";
}
