import { stripVTControlCharacters } from "node:util";
import { isBuildFailure } from "@veto/reports";

const LINES = 12;
const LINES_BEFORE = 4;
const LINE_CHARS = 300;
/** Of a longer log, only this much of the start and of the end is searched. */
const END_BYTES = 256 * 1024;
const TROUBLE = /\b(error|fail(s|ed|ure)?|fatal|panic(ked)?|exception|not ok|not found)\b|Error\b|[✖✗×]/i;

/** The few lines of a log that show why its command failed: the first trouble that the base's log lacks, or else the end. */
export function excerptOf(log: Buffer, baseLog?: Buffer): string {
  const lines = linesOf(log);
  const usual = new Set(baseLog ? linesOf(baseLog).map(withoutNumbers) : []);
  const firstWhere = (test: (line: string) => boolean): number =>
    lines.findIndex((line) => test(line) && !usual.has(withoutNumbers(line)));
  const build = firstWhere(isBuildFailure);
  const trouble = build >= 0 ? build : firstWhere((line) => TROUBLE.test(line));
  const start = Math.max(
    0,
    trouble >= 0 ? Math.min(trouble - LINES_BEFORE, lines.length - LINES) : lines.length - LINES,
  );
  return lines.slice(start, start + LINES).join("\n");
}

const withoutNumbers = (line: string): string => line.replace(/\d+/g, "");

function linesOf(log: Buffer): string[] {
  const ends = log.length > 2 * END_BYTES ? Buffer.concat([log.subarray(0, END_BYTES), log.subarray(-END_BYTES)]) : log;
  return ends
    .toString()
    .split(/[\r\n]+/)
    .map((line) =>
      stripVTControlCharacters(line.slice(0, 4 * LINE_CHARS))
        .slice(0, LINE_CHARS)
        .trimEnd(),
    )
    .filter((line) => line !== "" && !/^[#\s]*at .*\bnode:/.test(line));
}
