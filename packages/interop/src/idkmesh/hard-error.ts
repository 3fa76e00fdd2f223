import { Fault, type ReasonCode } from "@veto/core";

/** What stops a verification before there is a result. The code says whose document is at fault. */
export const PLAN_AT_FAULT = "policy_invalid" satisfies ReasonCode;
export const WORKER_AT_FAULT = "evidence_unbound" satisfies ReasonCode;

export function demand(condition: unknown, code: ReasonCode, message: string): asserts condition {
  if (!condition) throw new Fault(code, message);
}
