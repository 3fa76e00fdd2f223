import type { Problem, Receipt } from "@veto/core";

export type VetoErrorCode =
  /** Nothing answered, or not in time. */
  | "unreachable"
  /** The producer said no; `problem` says why. */
  | "refused"
  /** Something answered, but not as a producer does. */
  | "bad_answer";

interface VetoErrorDetails {
  status?: number;
  problem?: Problem | undefined;
  retryAfterMs?: number | undefined;
  cause?: unknown;
}

/** A request that failed for good, after whatever retries it was due. */
export class VetoError extends Error {
  override name = "VetoError";
  readonly code: VetoErrorCode;
  readonly status: number | undefined;
  readonly problem: Problem | undefined;
  readonly retryAfterMs: number | undefined;
  /** From `submit`: the tasks at the start of a long list that were queued before the failure. */
  accepted: Receipt[] = [];

  constructor(code: VetoErrorCode, message: string, { status, problem, retryAfterMs, cause }: VetoErrorDetails = {}) {
    super(message, { cause });
    this.code = code;
    this.status = status;
    this.problem = problem;
    this.retryAfterMs = retryAfterMs;
  }
}
