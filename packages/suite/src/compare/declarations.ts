/** A test or a suite as its source declares it. */
export interface Declaration {
  title: string;
  /** Its lines, without layout and without the titles in them. */
  body: string[];
}

const CALL = /\b(?:[fx]?(?:it|test|describe)|suite|context|specify|tape?)\b(?:\.\w+)*\(\s*/.source;
const TITLE = /(?<quote>["'`])(?<quoted>(?:\\.|(?!\k<quote>)[^\\\n]){1,400})\k<quote>\s*,/.source;
const PYTHON = /\b(?:def|class) (?<named>[Tt]est\w*|\w{1,200}Test(?:s|Case)?)\b/.source;
// A title also follows the table of `test.each(…)(`.
const DECLARATION = new RegExp(`(?:${CALL}|[)\`]\\(\\s*)${TITLE}|${PYTHON}`, "g");
const BODY_CHARS = 32 * 1024;
const BODY_LINES = 200;

/** Finds declarations by their look and their indentation, which serves JavaScript, TypeScript and Python alike. */
export function declarationsIn(source: string): Declaration[] {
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
  return titles
    .filter(({ title }) => title !== "")
    .map(({ title, at, lineStart }) => ({
      title,
      body: blockOf(
        masked.slice(at, at + BODY_CHARS),
        indentOf(masked.slice(lineStart, Math.min(at, lineStart + 200))),
      ),
    }));
}

const indentOf = (line: string): number => line.length - line.trimStart().length;

function blockOf(text: string, indent: number): string[] {
  const [first = "", ...rest] = text.split("\n", BODY_LINES);
  const end = rest.findIndex((line) => line.trim() !== "" && indentOf(line) <= indent);
  const lines = [first.replace(/^\s*(async\b\s*)?(function\b\s*\w*\s*)?(\([^()]*\)|\w+(?=\s*=>))\s*(=>|:)?/, "")];
  return [...lines, ...(end === -1 ? rest : rest.slice(0, end))]
    .map((line) => line.replace(/[\s;,{}()]/g, "").replace(/["`]/g, "'"))
    .filter((line) => line !== "" && !/^(\/\/|#|\w+\.end$|done$)/.test(line));
}

/** Whether `after` is `before`, perhaps with a few edits. An empty body shows nothing. */
export function isSameTest(before: Declaration, after: Declaration): boolean {
  const lines = new Set(after.body);
  const kept = before.body.filter((line) => lines.has(line)).length;
  return kept > 0 && kept >= 0.7 * before.body.length;
}
