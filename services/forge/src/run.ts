import { randomUUID } from "node:crypto";
import type { Manifest } from "@veto/core";
import { z } from "zod";

const LONGEST_BACKOFF_MS = 900_000;
/** With the default backoff, the last of them is after four and a half hours. */
const MOST_RETRIES = 24;

/** What the pull request and the queue need to know of a manifest. */
const resultSchema = z.object({
  /** `stopped`: the repository is at fault, or a sign-off is needed. `fault`: the environment is. */
  kind: z.enum(["passed", "rejected", "stopped", "fault"]),
  tree: z.string().optional(),
  /** The codes of its reasons and warnings. */
  codes: z.array(z.string()),
  atMs: z.number().optional(),
  /** Present after a fault or on a broken base, until Veto gives up. */
  retryAtMs: z.number().optional(),
  /** The manifest is cancelled, does not verify, or is not about what was asked, and so is not shown. */
  isUnusable: z.boolean().optional(),
  /** Some of its results come from earlier runs. */
  isReused: z.boolean().optional(),
  /** It has sign-off items, open or given. */
  hasItems: z.boolean().optional(),
});

type Result = z.infer<typeof resultSchema>;

/** One review that the service wants. It is saved before it is submitted, so a kill neither loses nor doubles it. */
export const runSchema = z.object({
  id: z.string(),
  head: z.string(),
  branch: z.string(),
  base: z.string(),
  after: z.array(z.string()),
  /** The trusted commit, if the base is not. */
  policyFrom: z.string().optional(),
  /** The trusted commit has no policy file. */
  lacksPolicy: z.boolean().optional(),
  /** Nothing of it is written to the forge. */
  isShadow: z.boolean().optional(),
  /** It reuses no result. */
  isWhole: z.boolean().optional(),
  /** The review whose sign-offs have changed, if that is the only reason for this one. */
  follows: z.string().optional(),
  reply: z.string().optional(),
  /** How many reviews before this one ended with no verdict. */
  faults: z.int(),
  result: resultSchema.optional(),
});
export type Run = z.infer<typeof runSchema>;

export function newRun(spec: Omit<Run, "id" | "faults" | "result">): Run {
  return { ...spec, id: randomUUID(), faults: 0 };
}

export function isDueAgain({ result }: Run, nowMs: number): boolean {
  return result?.retryAtMs !== undefined && result.retryAtMs <= nowMs;
}

export function runAgain<Kind extends Run>(run: Kind, changes: Partial<Run> = { faults: run.faults + 1 }): Kind {
  return { ...run, ...changes, id: randomUUID(), result: undefined };
}

/** It has ended without a pass, and does not run again by itself. */
export function hasFailed(run: Run | undefined): boolean {
  return run?.result !== undefined && run.result.kind !== "passed" && run.result.retryAtMs === undefined;
}

/** `manifest` is undefined if it does not verify. */
export function readResult(run: Run, manifest: Manifest | undefined, atMs: number, backoffMs: number): Result {
  const pauseMs = Math.min(backoffMs * 2 ** (run.faults + 2), LONGEST_BACKOFF_MS);
  const retryAtMs = run.faults < MOST_RETRIES ? atMs + pauseMs : undefined;
  const unusable: Result = { kind: "fault", codes: [], atMs, retryAtMs, isUnusable: true };
  if (!manifest) return unusable;
  const { outcome, reasons, warnings, subject, signoff } = manifest;
  const codes = [...new Set([...reasons, ...warnings].map(({ code }) => code))];
  const common = { codes, atMs, hasItems: signoff !== undefined && signoff.needed.length + signoff.given.length > 0 };
  if (outcome === "rejected") return { kind: "rejected", ...common };
  if (outcome === "inconclusive") {
    if (reasons.some(({ owner }) => owner === "environment")) return { kind: "fault", ...common, retryAtMs };
    const isBaseBroken = reasons.some(({ code }) => code === "base_broken");
    return { kind: "stopped", ...common, ...(isBaseBroken && { retryAtMs }) };
  }
  const isPassing = (outcome === "approved" || outcome === "passed") && isAbout(run, manifest);
  if (!isPassing) return unusable;
  return { kind: "passed", ...common, tree: subject.tree, isReused: !run.isWhole && manifest.run.reused !== undefined };
}

/** A worker of an earlier release would judge something else than was asked. */
function isAbout({ head, base, after }: Run, { subject }: Manifest): boolean {
  const isMerge = subject.merged === true && subject.tree !== undefined;
  return isMerge && subject.head === head && subject.base === base && String(subject.after ?? []) === String(after);
}
