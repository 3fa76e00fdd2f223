import type { Filer, Filing } from "./filing/filer.ts";
import { type Finding, type ScanResult, toFinding } from "./finding.ts";
import { confidenceOf, type Group } from "./tally/group.ts";

const NAMED_LEFT_OUT = 5;

export type Selection = Pick<ScanResult, "findings" | "filed" | "left_out">;

/**
 * Takes groups, best first, until the budget is spent, and files them if there is a filer. Only a new task spends it
 * then, or the same few would hold the others back for ever; as many again of those not filed are shown.
 */
export async function select(
  groups: Group[],
  budget: number,
  filer?: Pick<Filer, "obstacleTo" | "file">,
): Promise<Selection> {
  const findings: Finding[] = [];
  const leftOut: Group[] = [];
  const shown = { filed: 0, refused: 0, other: 0 };
  for (const group of groups) {
    let filing: Filing | undefined = filer?.obstacleTo(group);
    if (filer && !filing && shown.filed < budget) filing = await filer.file(group);
    const kind = filing?.status === "filed" || filing?.status === "refused" ? filing.status : "other";
    if ((filing || !filer) && shown[kind] < budget) {
      shown[kind] += 1;
      findings.push(toFinding(group, filing));
    } else if (filing?.status !== "known") {
      leftOut.push(group);
    }
  }
  const best = leftOut
    .slice(0, NAMED_LEFT_OUT)
    .map((group) => ({ id: group.id, signature: group.signature, confidence: confidenceOf(group) }));
  return { findings, filed: shown.filed, left_out: { count: leftOut.length, best } };
}
