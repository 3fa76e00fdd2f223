import { stripVTControlCharacters } from "node:util";
import { InvalidReport, REPORT_LIMITS } from "../limits.ts";
import { linesOf } from "../lines.ts";

/** One run of one runner. A command such as `tape a.js && tape b.js` prints several. */
export interface TapStream {
  lines: string[];
  /** Whether tape wrote it, which its summary gives away. */
  byTape: boolean;
}

const POINT = /^ *(not )?ok( |$)/;
const PLAN = /^\d+\.\.\d+(\s|$)/;
const STRUCTURE = /^ *(#|\d+\.\.\d+|bail out!|[{}]$)/i;
const DETAILED_FAILURES = 1000;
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
      stream = { lines: [], byTape: false };
      if (streams.push(stream) > REPORT_LIMITS.files)
        throw new InvalidReport(`holds more than ${REPORT_LIMITS.files} plans`);
      plan = "none";
      hasPoints = false;
    }
    stream.lines.push(line);
    if (isPlan) plan = hasPoints || line.startsWith("1..0") ? "trailing" : "leading";
    hasPoints ||= isResult;
    stream.byTape ||= plan === "trailing" && /^# pass {2}\d+$/.test(line);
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
  for (const written of linesOf(output)) {
    if (written === "") continue;
    const line = tidied(written);
    if (afterPoint && /^ +---$/.test(line)) yamlIndent = line.slice(0, -3);
    else if (yamlIndent !== undefined && !line.startsWith(yamlIndent)) yamlIndent = undefined;
    const inYaml = yamlIndent !== undefined;
    if (inYaml && line === `${yamlIndent}...`) yamlIndent = undefined;

    const indent = line.search(/\S/);
    afterPoint = !inYaml && POINT.test(line);
    if (afterPoint) {
      pointIndent = indent;
      detailsLeft = line.startsWith("not", indent) && ++failures <= DETAILED_FAILURES ? DETAIL_LINES : 0;
    }
    const isTap = afterPoint || (!inYaml && (STRUCTURE.test(line) || /^TAP version \d+$/i.test(line)));
    if (!isTap && !(indent > pointIndent && detailsLeft-- > 0)) continue;
    if (indent > 4 * REPORT_LIMITS.nesting) {
      if (afterPoint) throw new InvalidReport(`is nested more than ${REPORT_LIMITS.nesting} deep`);
      continue;
    }
    if (++kept > MAX_LINES) throw new InvalidReport(`holds more than ${MAX_LINES} lines of TAP`);
    yield line;
  }
}

/** The parser stalls for good on a line break other than \n. A long line keeps its end, where a directive stands. */
function tidied(line: string): string {
  const short = line.length > LINE_CHARS ? line.slice(0, LINE_CHARS / 2) + line.slice(-LINE_CHARS / 2) : line;
  return (short.includes("\x1b") ? stripVTControlCharacters(short) : short).replace(/[\r\u2028\u2029]/g, " ");
}
