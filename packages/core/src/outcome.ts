export const OUTCOMES = [
  "approved",
  "passed",
  "rejected",
  "inconclusive",
  "not_reproduced",
  "reproduced",
  "cancelled",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const KINDS = ["commit", "patch", "bundle", "finding"] as const;
export type Kind = (typeof KINDS)[number];

export const EXIT_CODES: Record<Outcome, number> = {
  approved: 0,
  passed: 0,
  not_reproduced: 0,
  rejected: 1,
  reproduced: 1,
  inconclusive: 3,
  cancelled: 3,
};

/** Bad usage, an invalid task or an unreachable fleet. */
export const EXIT_USAGE = 2;

/** The exit code for several tasks. */
export function worstExit(codes: readonly number[]): number {
  return [EXIT_USAGE, 1, 3].find((code) => codes.includes(code)) ?? 0;
}
