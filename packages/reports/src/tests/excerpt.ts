const MAX_LINES = 20;
const MAX_CHARS = 1500;
const LINE_CHARS = 300;
const LONG_LINE = /^([^\n]{300})[^\n]+([^\n]{100})$/gm;

const FRAME =
  /^\s*(?:(?:at|❯) .*(?::\d+\)?|<anonymous>\)?|\((?:\S+\.\w+|native|index \d+|Native Method|Unknown Source)\))(?: \{)?$|\.\.\. \d+ (?:more|lines matching)|Node\.js v\d|note: run with `RUST_BACKTRACE)/;
/** What follows is a stack, or a dump of the error's fields. */
const END = /^(?:stack backtrace:|goroutine \d+ .*\[|\s*at .* \{$)/;
const PREAMBLES = [
  /^\s*● Test suite failed to run\n/,
  /^\s*Jest encountered an unexpected token\n[\s\S]*?\n\s*Details:\n/,
  /^node:internal\S+\n.*\n\s*\^+\n/m,
  /^Traceback \(most recent call last\):\n(?: .*\n)+(?!(?:Syntax|Indentation|Tab)Error)(?=\S)/m,
];
const ERROR = /^\s*((?:[\w$]+\.)*\w*(?:Error|Exception)(?: \[\w+\])?: )(.*)$/;
const COMPILER_ERROR = /^error(?:\[E\d+\])?: |\berror TS\d+: |^Parse failure: /;

/** A failure's message and diff, on their own lines, without its stack. */
export function excerptOf(text: string): string {
  // Lines are cut first, since some of these patterns take long on a long one.
  const short = text.replace(LONG_LINE, "$1…$2");
  const written = PREAMBLES.reduce((rest, preamble) => rest.replace(preamble, ""), short).split("\n");
  const all = markedByPytest(written) ?? written.map((line) => line.trimEnd());
  const end = all.findIndex((line) => END.test(line));
  const lines = withoutEcho(all.slice(0, end === -1 ? undefined : end).filter((line) => !FRAME.test(line)));
  const kept = dedented(lines.filter((line, index) => line !== "" || lines[index - 1]));
  const shown = kept.slice(0, MAX_LINES).map((line) => cut(line, LINE_CHARS));
  if (kept.slice(MAX_LINES).some((line) => line !== "")) shown[MAX_LINES - 1] = "…";
  return cut(shown.join("\n").trimEnd(), MAX_CHARS);
}

/** The line that names the error, such as `SyntaxError: …`, with the next one if it only announces that. */
export function errorLineOf(excerpt: string): string | undefined {
  const lines = excerpt.split("\n");
  const at = lines.findIndex((line) => ERROR.test(line) || COMPILER_ERROR.test(line));
  return at === -1 ? undefined : lines.slice(at, at + (lines[at]?.endsWith(":") ? 2 : 1)).join(" ");
}

/** A message without quoted source stays the same when the test moves. */
export function withoutSource(excerpt: string): string {
  return excerpt.replace(/^[ >]{0,9}\d{0,7} {1,3}\|.*$/gm, "");
}

/** pytest prints whole functions, and marks the lines of the error with E. */
function markedByPytest(lines: string[]): string[] | undefined {
  if (!lines.some((line) => /^E {3}/.test(line))) return undefined;
  return lines.filter((line) => /^E(?: |$)/.test(line)).map((line) => line.slice(1).trimEnd());
}

/** mocha prints the message, and then the stack, which starts with the error's type and the message again. */
function withoutEcho(lines: string[]): string[] {
  const start = lines.findIndex((line) => line !== "");
  const message = lines[start]?.trim();
  const echo = lines.findIndex((line, index) => index > start && ERROR.exec(line)?.[2] === message);
  return echo === -1 || start === -1 ? lines : [lines[echo] ?? "", ...lines.slice(start + 1, echo)];
}

function dedented(lines: string[]): string[] {
  const indent = lines.reduce((least, line) => (line === "" ? least : Math.min(least, line.search(/\S/))), Infinity);
  return lines.map((line) => line.slice(indent));
}

const cut = (text: string, chars: number): string => (text.length > chars ? `${text.slice(0, chars - 1)}…` : text);
