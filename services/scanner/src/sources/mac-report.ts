import { z } from "zod";
import { mentionsFinding, type Observation } from "../observation.ts";
import { redact } from "../text/redact.ts";
import { signatureOf, symptomOf } from "../text/signature.ts";
import { timeOf } from "./log-entry.ts";

export const MAC_REPORT = "mac.dream_failure_scan.v1";

const text = z.string().nullish();
const tallies = z.array(z.object({ name: z.string(), count: z.number().default(1) })).default([]);

const candidateSchema = z.object({
  kind: z.string(),
  signature: z.string().min(1),
  severity: text,
  count: z.int().min(1),
  window: z.object({ last_seen_at: text }).nullish(),
  dimensions: z.object({ tasks: tallies, sessions: tallies, agents: tallies }).prefault({}),
  evidence: z
    .array(z.object({ source: text, excerpt: text, task_id: text, session_id: text, agent_id: text }))
    .default([]),
});
type Candidate = z.infer<typeof candidateSchema>;

interface Malformed {
  problem: string;
}

/** What each candidate comes to, in order. */
export function observeMacCandidates(candidates: unknown[], file: string): (Observation | "ignored" | Malformed)[] {
  // mac lists the same rows under each kind that fits them, with one signature.
  const counted = new Map<string, number>();
  return candidates.map((value, index) => {
    const { data: candidate, error } = candidateSchema.safeParse(value);
    if (error) return { problem: `candidate ${index + 1} has no valid ${error.issues[0]?.path.join(".") || "fields"}` };
    if (candidate.kind === "tool_or_skill_name" || candidate.severity === "info") return "ignored";
    const observation = observe(candidate, file);
    const before = counted.get(candidate.signature) ?? 0;
    if (observation.count <= before) return "ignored";
    counted.set(candidate.signature, observation.count);
    return { ...observation, count: observation.count - before };
  });
}

function observe(candidate: Candidate, file: string): Observation {
  const fromFindings = candidate.dimensions.tasks.filter(({ name }) => mentionsFinding(name));
  const rows = candidate.evidence.filter(({ task_id }) => !mentionsFinding(task_id ?? ""));
  const origins = originsOf(candidate).filter((origin) => !mentionsFinding(origin));
  const signature = redact(candidate.signature);
  const excerpts = rows.map(({ excerpt }) => redact(excerpt ?? ""));
  return {
    source: "mac",
    signature: signatureOf(signature),
    count: fromFindings.reduce((rest, { count }) => rest - count, candidate.count),
    origins: origins.length > 0 ? origins : ["mac"],
    timeMs: timeOf(candidate.window?.last_seen_at),
    evidence: rows.map(({ source }, index) => `${file}: ${redact(source ?? "mac")}: ${excerpts[index]}`),
    lead: () => ({ symptom: symptomIn(excerpts, signature) }),
  };
}

/** By one measure only: a task, its session and its agent are one origin, not three. */
function originsOf({ dimensions, evidence }: Candidate): string[] {
  const measures = [
    [dimensions.tasks, "task_id"],
    [dimensions.sessions, "session_id"],
    [dimensions.agents, "agent_id"],
  ] as const;
  const names = measures.map(([listed, field]) => [
    ...listed.map(({ name }) => name),
    ...evidence.flatMap((row) => row[field] || []),
  ]);
  return names.find(({ length }) => length > 0) ?? [];
}

/** mac's signature is in lower case and has labels in front, so the words themselves are taken from an excerpt. */
function symptomIn(excerpts: string[], signature: string): string | undefined {
  let longest = "";
  for (const { index } of signature.matchAll(/(?<=^|[: ])\S/g)) {
    const wanted = symptomOf(signature.slice(index))?.toLowerCase() ?? "";
    for (const excerpt of wanted.length > longest.length ? excerpts : []) {
      const at = excerpt.toLowerCase().indexOf(wanted);
      if (at !== -1) longest = excerpt.slice(at, at + wanted.length);
    }
  }
  return longest || symptomOf(excerpts[0] ?? signature);
}
