import type { Filing, Finding, Reading, ScanResult } from "@veto/scanner";
import { commandLine, counted, oneLine, table } from "../reviews/output/lines.ts";

const EVIDENCE_LENGTH = 300;

const MEANINGS: Record<string, string> = {
  reproduced: "reproduced",
  not_reproduced: "not reproduced, so no change is warranted",
};

export function scanAsText(result: ScanResult): string[] {
  const { findings } = result;
  const [heading = "", ...rows] = table([
    ["ID", "CONFIDENCE", "ORIGINS", "COUNT", "SIGNATURE"],
    ...findings.map(({ id, confidence, origins, count, signature }) => [
      id,
      confidence,
      `${origins}`,
      `${count}`,
      signature,
    ]),
  ]);
  const details = findings.map((finding) => factsOf(finding, 1).map((fact) => `  ${fact}`));
  const body = rows.flatMap((row, index) => [row, ...(details[index] ?? [])]);
  const leftOut = result.left_out.best.map(({ id, signature }) => `  ${id}  ${oneLine(signature)}`);
  return [...(rows.length > 0 ? [heading, ...body, ""] : []), ...summaryOf(result), ...leftOut];
}

/** Text from logs stands only in code blocks, each line after a label, where it can neither end one nor be linked. */
export function scanAsMarkdown(result: ScanResult): string[] {
  const block = (lines: string[]): string[] => (lines.length > 0 ? ["", "```text", ...lines, "```"] : []);
  const sections = result.findings.flatMap((finding) => {
    const { id, confidence, origins, count, signature } = finding;
    return [
      "",
      `#### \`${id}\`: ${confidence} confidence, seen ${counted(count, "time")} from ${counted(origins, "origin")}`,
      ...block([`signature  ${oneLine(signature)}`, ...factsOf(finding, finding.evidence.length)]),
    ];
  });
  const leftOut = result.left_out.best.map(({ id, signature }) => `${id}  ${oneLine(signature)}`);
  return ["### Recurring failures", ...sections, "", summaryOf(result).join(" "), ...block(leftOut)];
}

/** What a person should know of a source, whatever the format. */
export function remarksOn({ name, failure, ignored, malformed, malformed_lines, no_level }: Reading): string[] {
  const remarks: string[] = [];
  if (malformed > 0) {
    const more = malformed > malformed_lines.length ? ", …" : "";
    remarks.push(`${name}: skipped ${counted(malformed, "malformed line")}: ${malformed_lines.join(", ")}${more}`);
  }
  if (no_level > 0 && no_level === failure + ignored) {
    remarks.push(`${name}: no line has a known log level. Name its field with --field level=NAME`);
  }
  return remarks;
}

function factsOf({ repo, evidence, first_seen, last_seen, filing }: Finding, examples: number): string[] {
  const facts = [
    ["repo", repo],
    ["seen", first_seen && (first_seen === last_seen ? first_seen : `${first_seen} to ${last_seen}`)],
    ...evidence.slice(0, examples).map((text) => ["evidence", text]),
    ["status", filing && statusOf(filing)],
  ];
  return facts.flatMap(([label = "", text]) => (text ? `${label.padEnd(9)}  ${oneLine(text, EVIDENCE_LENGTH)}` : []));
}

function statusOf(filing: Filing): string {
  if (!("task" in filing)) return `${filing.status === "refused" ? "could not be" : "not"} filed: ${filing.reason}`;
  const { status, commit, outcome, task } = filing;
  const ending = outcome ? `; ${MEANINGS[outcome] ?? outcome}` : "";
  return `filed ${status === "known" ? "earlier " : ""}for ${commit.slice(0, 7)}${ending}: ${commandLine("show", task)}`;
}

function summaryOf({ findings, filed, left_out, overflowed, sources }: ScanResult): string[] {
  const total = (of: (reading: Reading) => number): number => sources.reduce((sum, reading) => sum + of(reading), 0);
  const records = counted(
    total(({ failure, ignored, malformed }) => failure + ignored + malformed),
    "record",
  );
  const read = `Read ${records}: ${total(({ failure }) => failure)} with a failure, ${total(({ malformed }) => malformed)} malformed.`;
  const found = findings.length === 0 ? "No failure recurs" : counted(findings.length, "finding");
  return [
    `${found}${findings.some(({ filing }) => filing) ? `, ${filed} filed now` : ""}. ${read}`,
    ...(overflowed ? ["There were too many signatures to keep them all, so the rarest may be missed."] : []),
    ...(left_out.count > 0 ? [`The budget left out ${left_out.count} more (see --budget). The best of them:`] : []),
  ];
}
