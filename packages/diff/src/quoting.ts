import { excerpt } from "./cursor.ts";
import { Refusal } from "./refusal.ts";

export const STRAY_CR = "a CR inside a header; lines must end in LF or CRLF";

const LETTERS = 'abtnvfr"\\';
const MEANINGS = '\x07\b\t\n\v\f\r"\\';
const QUOTED = /^"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"/;
/** Two paths of the longest kind, with every byte escaped. */
const MAX_HEADER_BYTES = 40_000;

/** The length of the quoted name that `text` starts with. */
export function quotedLength(text: string, offset: number): number {
  const match = QUOTED.exec(text.slice(0, MAX_HEADER_BYTES));
  if (!match) throw new Refusal(offset, `the quoted name ${excerpt(text)} has a bad escape or no closing quote`);
  return match[0].length;
}

/** A name as git writes it: bare, or in quotes with C's escapes. */
export function unquote(text: string, offset: number): string {
  if (text.length > MAX_HEADER_BYTES) throw new Refusal(offset, "a name is too long to be a path");
  if (!text.startsWith('"')) {
    if (text.includes("\r")) throw new Refusal(offset, STRAY_CR);
    if (text.includes("\t")) throw new Refusal(offset, `the name ${excerpt(text)} holds a tab, but is not quoted`);
    return text;
  }
  if (quotedLength(text, offset) < text.length) throw new Refusal(offset, `text follows the name in ${excerpt(text)}`);
  return text
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : MEANINGS.charAt(LETTERS.indexOf(code)),
    );
}

/** Always quoted, so that no reader has to guess where the name ends. */
export function quote(name: string): string {
  return `"${name.replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}
