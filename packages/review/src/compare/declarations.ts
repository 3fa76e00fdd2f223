/** A test or a suite as its source declares it. */
export interface Declaration {
  title: string;
  /** Its lines, without layout and without the titles in them. */
  body: string[];
  /** The length of the body as it is written. */
  chars: number;
}

const CALL = /\b(?:[fx]?(?:it|test|describe)|suite|context|specify|tape?)\b(?:\.\w+){0,3}\(\s*/.source;
const TITLE = /(?<quote>["'`])(?<quoted>(?:\\.|(?!\k<quote>)[^\\\n]){1,400})\k<quote>\s*,/.source;
const PYTHON = /\b(?:def|class) (?<named>[Tt]est\w*|\w{1,200}Test(?:s|Case)?)\b/.source;
// A title also follows the table of `test.each(…)(`.
const DECLARATION = new RegExp(`(?:${CALL}|[)\`]\\(\\s*)${TITLE}|${PYTHON}`, "g");
const PARAMETERS = /^ ?(async\b ?)?(function\b ?\w* ?)?(\([^()]*\)|\w+(?= ?=>)) ?(=>|:)?/;
const LINE_CHARS = 500;
const BODY_CHARS = 16 * 1024;
const BODY_LINES = 200;

/** Finds declarations by their look and their indentation, which serves JavaScript, TypeScript and Python alike. */
export function* declarationsIn(source: string): Generator<Declaration> {
  const titles: { title: string; at: number; lineStart: number }[] = [];
  let masked = "";
  let copied = 0;
  let lineStart = 0;
  for (const match of source.matchAll(DECLARATION)) {
    const between = source.slice(copied, match.index);
    if (between.includes("\n")) lineStart = masked.length + between.lastIndexOf("\n") + 1;
    masked += between;
    const { quoted, named = "" } = match.groups ?? {};
    titles.push({
      title: quoted?.replace(/\\(.)/g, "$1").replace(/\s+/g, " ").trim() ?? named,
      at: masked.length,
      lineStart,
    });
    copied = match.index + match[0].length;
  }
  masked += source.slice(copied);
  for (const { title, at, lineStart } of titles) {
    const indent = indentOf(masked.slice(lineStart, Math.min(at, lineStart + LINE_CHARS)));
    const block = blockOf(masked.slice(at, at + BODY_CHARS), indent);
    if (title !== "") yield { title, body: withoutLayout(block), chars: block.join("").length };
  }
}

const indentOf = (line: string): number => line.length - line.trimStart().length;

/** The rest of the declaration's own line, and the lines indented under it. */
function blockOf(text: string, indent: number): string[] {
  const lines = text.split("\n", BODY_LINES);
  const end = lines.findIndex((line, index) => index > 0 && line.trim() !== "" && indentOf(line) <= indent);
  return end === -1 ? lines : lines.slice(0, end);
}

function withoutLayout([first = "", ...rest]: string[]): string[] {
  return [first.slice(0, LINE_CHARS).replace(/\s+/g, " ").replace(PARAMETERS, ""), ...rest]
    .map((line) => line.replace(/[\s;,{}()]+/g, "").replace(/["`]/g, "'"))
    .filter((line) => line !== "" && !/^(\/\/|#|\w+\.end$|done$)/.test(line));
}

/** Whether `after` is `before`, perhaps with a few edits. An empty body shows nothing. */
export function isSameTest(before: Declaration, after: Declaration): boolean {
  const lines = new Set(after.body);
  const kept = before.body.filter((line) => lines.has(line)).length;
  return kept > 0 && kept >= 0.7 * before.body.length;
}
