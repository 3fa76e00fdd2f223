// Escaping would still leave @names, #numbers and addresses to be linked. Inside a code span or block nothing is.
import { clipped, visible } from "@veto/core";

const BLOCK_LINES = 30;
const LINE_CHARS = 200;

/** Users' text on one line. */
export function code(text: string, maxChars = 200): string {
  // Some renderers give up on a long fence, and would read what follows as markup.
  const line = visible(clipped(text, maxChars)).replace(/`{3,}/g, (run) => "'".repeat(run.length));
  return line.includes("`") || line === "" ? `\`\`\` ${line} \`\`\`` : `\`${line}\``;
}

/** Users' lines, inside an item of a list. With `whole`, none is cut. */
export function block(text: string | undefined, { language = "text", whole = false } = {}): string {
  if (!text?.trim()) return "";
  const all = visible(text.replaceAll("\r\n", "\n").trimEnd()).split("\n");
  const cut = all
    .slice(0, BLOCK_LINES)
    .map((line) => (line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)}…` : line));
  const lines = whole ? all : [...cut, ...(all.length > cut.length ? ["…"] : [])];
  // Bots and GitLab act on a line that starts with /word, and not all of them know a code block.
  const inert = lines.map((line) => line.replace(/^(\s*)(\/[a-z]|```)/i, "$1·$2"));
  return ["", `\`\`\`${language}`, ...inert, "```"].map((line) => `\n  ${line}`.trimEnd() || "\n").join("");
}
