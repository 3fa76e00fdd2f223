import { createHash } from "node:crypto";
import { CONFIDENCES, type Confidence, normalizeRepo } from "@veto/core";
import { z } from "zod";
import { leadSchema, type Observation, SOURCES } from "../observation.ts";

/** All the sightings of one signature. */
export const groupSchema = z.object({
  id: z.string(),
  source: z.enum(SOURCES),
  signature: z.string(),
  repo: z.string().optional(),
  count: z.int(),
  /** Hashes, since an origin can be a session's secret. */
  origins: z.array(z.int()),
  first_seen_ms: z.number().optional(),
  last_seen_ms: z.number().optional(),
  /** When the scanner last added to it, by its own clock. */
  read_ms: z.number(),
  evidence: z.array(z.string()),
  lead: leadSchema,
  /** The last task that was filed for it, and what `count` was then. */
  filed: z.object({ task: z.string(), commit: z.string(), count: z.int(), outcome: z.string().optional() }).optional(),
});
export type Group = z.infer<typeof groupSchema>;

export const MAX_ORIGINS = 100;
const EVIDENCE_KEPT = 3;
const EVIDENCE_LENGTH = 600;

/** The same on every machine and in every cycle. */
export function idOf({ repo, signature }: Pick<Observation, "repo" | "signature">): string {
  const hash = createHash("sha256").update(`${repo === undefined ? "" : normalizeRepo(repo)}\n${signature}`);
  return hash.digest("hex").slice(0, 16);
}

/** FNV-1a, cut to what V8 keeps unboxed. Never 0. */
export function originHash(origin: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < origin.length; at++) hash = Math.imul(hash ^ origin.charCodeAt(at), 0x01000193);
  return hash >>> 2 || 1;
}

export function newGroup(id: string, observation: Observation, count = 0, origins: number[] = []): Group {
  const { source, signature, repo } = observation;
  const lead = leadOf(observation);
  return { id, source, signature: copyOf(signature), repo, count, origins, read_ms: 0, evidence: [], lead };
}

export function addTo(group: Group, observation: Observation, nowMs: number): void {
  const { timeMs, count, origins, evidence } = observation;
  const known = group.origins.length;
  for (const hash of origins.map(originHash)) {
    if (group.origins.length < MAX_ORIGINS && !group.origins.includes(hash)) group.origins.push(hash);
  }
  if (group.origins.length > known || group.evidence.length === 0) {
    const room = EVIDENCE_KEPT - group.evidence.length;
    group.evidence.push(...evidence.slice(0, room).map((text) => copyOf(text.slice(0, EVIDENCE_LENGTH))));
  }
  if (timeMs !== undefined) {
    // The newest review knows the newest base, and has the log that retention will take last.
    if (observation.source === "test" && timeMs >= (group.last_seen_ms ?? 0)) group.lead = leadOf(observation);
    group.first_seen_ms = Math.min(timeMs, group.first_seen_ms ?? timeMs);
    group.last_seen_ms = Math.max(timeMs, group.last_seen_ms ?? timeMs);
  }
  group.count += count;
  group.read_ms = nowMs;
}

/** Rows prove little, since one loop can write any number of them. */
export function confidenceOf({ origins }: Group): Confidence {
  return origins.length >= 3 ? "high" : origins.length === 2 ? "medium" : "low";
}

export function isAtLeast(confidence: Confidence, floor: Confidence): boolean {
  return CONFIDENCES.indexOf(confidence) >= CONFIDENCES.indexOf(floor);
}

export function bestFirst(a: Group, b: Group): number {
  return b.origins.length - a.origins.length || b.count - a.count || b.read_ms - a.read_ms || (a.id < b.id ? -1 : 1);
}

function leadOf(observation: Observation): Group["lead"] {
  const lead = observation.lead();
  return { ...lead, symptom: lead.symptom && copyOf(lead.symptom) };
}

/** A slice of a string keeps the whole line alive, and can end in half a character. */
function copyOf(text: string): string {
  return Buffer.from(text).toString();
}
