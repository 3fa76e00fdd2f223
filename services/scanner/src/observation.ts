import { policySectionsSchema } from "@veto/core";
import { z } from "zod";

export const SOURCES = ["log", "mac", "test", "environment"] as const;
export type Source = (typeof SOURCES)[number];

/** What it takes to try a failure again. None of it is ever run, but for a policy that a task brought. */
export const leadSchema = z.object({
  /** Text that the failure prints each time. */
  symptom: z.string().optional(),
  /** A failing test's name, and the digest of a log in which it fails. */
  test: z.object({ name: z.string(), log: z.string().optional() }).optional(),
  /** The base that the review used. */
  base: z.string().optional(),
  /** Set when the tests came from the review's task, so that the repository would not know them. */
  policy: policySectionsSchema.optional(),
});
export type Lead = z.infer<typeof leadSchema>;

/** A failure that a source saw. All its text has been redacted. */
export interface Observation {
  signature: string;
  source: Source;
  /** Known only for manifests. A log never chooses a repository. */
  repo?: string | undefined;
  count: number;
  /** What makes two sightings independent: a change, a task, a request, a process. */
  origins: string[];
  timeMs: number | undefined;
  evidence: string[];
  lead(): Lead;
}

const TASK_ID = /\bfinding-[0-9a-f]{16}\b/;

/** Whether the text names a task that a scanner filed. What such a task causes must not seed another. */
export function mentionsFinding(text: string): boolean {
  return TASK_ID.test(text);
}
