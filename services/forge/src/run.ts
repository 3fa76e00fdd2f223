import { randomUUID } from "node:crypto";
import type { Manifest } from "@veto/core";
import { z } from "zod";

const LONGEST_BACKOFF_MS = 900_000;

/** What the pull request and the queue need to know of a manifest. */
const resultSchema = z.object({
  /** `stopped`: the repository is at fault, or a sign-off is needed. `fault`: the environment is, so it runs again. */
  kind: z.enum(["passed", "rejected", "stopped", "fault"]),
  tree: z.string().optional(),
  /** The codes of its reasons and warnings. */
  codes: z.array(z.string()),
  retryAtMs: z.number().optional(),
  /** The manifest is cancelled, does not verify, or is not about what was asked, and so is not shown. */
  isUnusable: z.boolean().optional(),
});

type Result = z.infer<typeof resultSchema>;

/** One review that the service wants. It is saved before it is submitted, so a kill neither loses nor doubles it. */
export const runSchema = z.object({
  id: z.string(),
  head: z.string(),
  branch: z.string(),
  base: z.string(),
  after: z.array(z.string()),
  policyFrom: z.string().optional(),
  reply: z.string().optional(),
  /** How many reviews before this one ended in a fault of the environment. */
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

export function runAgain<Kind extends Run>(run: Kind): Kind {
  return { ...run, id: randomUUID(), faults: run.faults + 1, result: undefined };
}

/** `manifest` is undefined if it does not verify. */
export function resultOf(run: Run, manifest: Manifest | undefined, nowMs: number, backoffMs: number): Result {
  const retryAtMs = nowMs + Math.min(backoffMs * 2 ** (run.faults + 2), LONGEST_BACKOFF_MS);
  const unusable: Result = { kind: "fault", codes: [], retryAtMs, isUnusable: true };
  if (!manifest) return unusable;
  const { outcome, reasons, warnings, subject } = manifest;
  const codes = [...new Set([...reasons, ...warnings].map(({ code }) => code))];
  if (outcome === "rejected") return { kind: "rejected", codes };
  if (outcome === "inconclusive") {
    const isFault = reasons.some(({ owner }) => owner === "environment");
    return isFault ? { kind: "fault", codes, retryAtMs } : { kind: "stopped", codes };
  }
  const isPassing = (outcome === "approved" || outcome === "passed") && isAbout(run, manifest);
  return isPassing ? { kind: "passed", codes, tree: subject.tree } : unusable;
}

/** A worker of an earlier release would judge something else than was asked. */
function isAbout({ head, base, after }: Run, { subject }: Manifest): boolean {
  const isMerge = subject.merged === true && subject.tree !== undefined;
  return isMerge && subject.head === head && subject.base === base && String(subject.after ?? []) === String(after);
}
