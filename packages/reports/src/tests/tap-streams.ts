import { stripVTControlCharacters } from "node:util";
import { InvalidReport, REPORT_LIMITS } from "../limits.ts";
import { linesOf } from "../lines.ts";

/** One run of one runner. A command such as `tape a.js && tape b.js` prints several. */
export interface TapStream {
  lines: string[];
  /** Who wrote it, where the summary after its plan gives that away. */
  runner?: "tape" | "ava" | "node";
}

const POINT = /^ *(not )?ok( |$)/;
const PLAN = /^\d+\.\.\d+(\s|$)/;
const STRUCTURE = /^ *(#|\d+\.\.\d+|bail out!|pragma [+-]|[{}]$)/i;
const SUMMARIES = [
  ["tape", /^# pass {2}\d+$/],
  ["node", /^# suites \d+$/],
  ["ava", /^# pass \d+$/],
] as const;
const DETAIL_LINES = 200;
const LINE_CHARS = 8192;
const MAX_LINES = 4 * REPORT_LIMITS.tests;

/** Cuts output into streams, each of which must have its own plan. */
export function splitTap(output: string): TapStream[] {
  const streams: TapStream[] = [];
  let stream: TapStream | undefined;
  let plan: "none" | "leading" | "trailing" = "none";
  let hasPoints = false;
  for (const line of linesWorthParsing(output)) {
    const isPlan = PLAN.test(line);
    const isResult = /^((not )?ok( |$)|[Bb]ail out!)/.test(line);
    const restarts = isPlan ? plan !== "none" : isResult ? plan === "trailing" : /^TAP version/i.test(line);
    if (!stream || (restarts && (hasPoints || plan !== "none"))) {
      stream = { lines: [] };
      if (streams.push(stream) > REPORT_LIMITS.files)
        throw new InvalidReport(`holds more than ${REPORT_LIMITS.files} plans`);
      plan = "none";
      hasPoints = false;
    }
    stream.lines.push(line);
    if (isPlan) plan = hasPoints || line.startsWith("1..0") ? "trailing" : "leading";
    hasPoints ||= isResult;
    if (plan === "trailing") stream.runner ??= SUMMARIES.find(([, pattern]) => pattern.test(line))?.[0];
  }
  return streams;
}

/** Leaves out noise, and all diagnostics but those of the first failures: their YAML costs more than the rest together. */
function* linesWorthParsing(output: string): Generator<string> {
  let kept = 0;
  let failures = 0;
  let detailsLeft = 0;
  let pointIndent = 0;
  let afterPoint = false;
  let yamlIndent: string | undefined;
  let keepsYaml = false;
  let isStrict = false;
  for (const written of withQuotesJoined(linesOf(output.replace(/\r(?!\n)/g, "\n")))) {
    if (yamlIndent !== undefined && (written === "" || written.startsWith(yamlIndent))) {
      const isEnd = written === `${yamlIndent}...`;
      if (isEnd ? keepsYaml : detailsLeft-- > 0) yield isEnd ? written : ` ${tidied(written) || yamlIndent}`;
      if (isEnd) yamlIndent = undefined;
      continue;
    }
    if (written === "") continue;
    // The parser would keep a block open over noise and comments, and read what follows them as YAML.
    if (yamlIndent !== undefined && keepsYaml) yield `${yamlIndent}...`;
    const line = tidied(written);
    yamlIndent = afterPoint && /^ +---$/.test(line) ? line.slice(0, -3) : undefined;
    afterPoint = POINT.test(line);
    if (yamlIndent !== undefined) {
      keepsYaml = detailsLeft > 0;
      // The parser gets the block as one text, since it would print a warning for any YAML that is odd.
      if (keepsYaml) yield* [line, `${yamlIndent}text: |1`];
      continue;
    }

    const indent = line.search(/\S/);
    isStrict ||= line.trim() === "pragma +strict";
    if (afterPoint) {
      if (/^ *(not )?ok 0+( |$)/.test(line)) throw new InvalidReport("holds test 0, which is outside its plan");
      pointIndent = indent;
      detailsLeft = line.startsWith("not", indent) && ++failures <= REPORT_LIMITS.excerpts ? DETAIL_LINES : 0;
    }
    const isTap = afterPoint || isStrict || STRUCTURE.test(line) || /^TAP version \d+$/i.test(line);
    if (!isTap && !(indent > pointIndent && detailsLeft-- > 0)) continue;
    if (indent > 4 * REPORT_LIMITS.nesting) {
      if (afterPoint) throw new InvalidReport(`is nested more than ${REPORT_LIMITS.nesting} deep`);
      continue;
    }
    if (++kept > MAX_LINES) throw new InvalidReport(`holds more than ${MAX_LINES} lines of TAP`);
    // Only a block right below its point is YAML. The parser would take a later one too, but not with this space.
    yield /^\s+---$/.test(line) ? `${line} ` : line;
  }
}

/** vitest writes a quoted text of several lines with no indentation, which ends its YAML, and can look like TAP. */
function* withQuotesJoined(lines: Iterable<string>): Generator<string> {
  let previous = "";
  let yamlEnd: string | undefined;
  let open: { key: string; parts: string[] } | undefined;
  for (const line of lines) {
    if (line.endsWith("error:") && previous.endsWith("    ---")) yamlEnd = previous.replace("---", "...");
    else if (line === yamlEnd) yamlEnd = open = undefined;
    previous = line;
    const key = yamlEnd && !open && /^ +(?:message|actual|expected): "/.exec(line)?.[0];
    if (key) open = { key, parts: [] };
    if (!open) {
      yield line;
      continue;
    }
    const part = key ? line.slice(key.length) : line;
    if (open.parts.length < DETAIL_LINES) open.parts.push(part);
    if (!/(?<!\\)"$/.test(part)) continue;
    const text = open.parts.join("\n").slice(0, -1).replaceAll('\\"', '"');
    yield open.key.slice(0, -1) + JSON.stringify(text.slice(0, LINE_CHARS / 4));
    open = undefined;
  }
}

/** The parser stalls for good on a line break other than \n. A long line keeps its end, where a directive stands. */
function tidied(line: string): string {
  const short = line.length > LINE_CHARS ? line.slice(0, LINE_CHARS / 2) + line.slice(-LINE_CHARS / 2) : line;
  return (short.includes("\x1b") ? stripVTControlCharacters(short) : short).replace(/[\r\u2028\u2029]/g, " ");
}
