import type { Confidence } from "@veto/core";
import type { Filing } from "./filing/filer.ts";
import type { Source } from "./observation.ts";
import type { Reading } from "./sources/reader.ts";
import { confidenceOf, type Group } from "./tally/group.ts";

export interface Finding {
  id: string;
  signature: string;
  count: number;
  origins: number;
  confidence: Confidence;
  evidence: string[];
  source: Source;
  repo?: string | undefined;
  symptom?: string | undefined;
  first_seen?: string | undefined;
  last_seen?: string | undefined;
  /** Only when findings are submitted. */
  filing?: Filing | undefined;
}

/** One cycle's result, as `veto scan --json` prints it. */
export interface ScanResult {
  schema: "veto.scan.v1";
  findings: Finding[];
  /** How many tasks this cycle filed. */
  filed: number;
  /** The findings beyond the budget: how many, and the best few. */
  left_out: { count: number; best: Pick<Finding, "id" | "signature" | "confidence">[] };
  /** There were more signatures than are kept in full, so the rarest may be missed or undercounted. */
  overflowed: boolean;
  sources: Reading[];
}

export function toFinding(group: Group, filing?: Filing): Finding {
  const { id, signature, count, origins, evidence, source, repo, lead } = group;
  const timeOf = (ms: number | undefined): string | undefined => (ms ? new Date(ms).toISOString() : undefined);
  return {
    id,
    signature,
    count,
    origins: origins.length,
    confidence: confidenceOf(group),
    evidence,
    source,
    repo,
    symptom: lead.symptom,
    first_seen: timeOf(group.first_seen_ms),
    last_seen: timeOf(group.last_seen_ms),
    filing,
  };
}
