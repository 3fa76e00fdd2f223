import JSON5 from "json5";
import { LIMITS } from "./limits.ts";

/** A top-level `{…}` of a reply. `members` are the source texts of its `key: value` pairs. */
export interface Candidate {
  start: number;
  end: number;
  members: string[];
  /** False if the text ended inside it, or it is nested too deep to read. */
  whole: boolean;
}

const OBJECT_START = /\{\s*(?:["']|\/[/*]|[\p{ID_Continue}$\\]+\s*(?::|\/[/*]))/uy;
const TOKEN = /"(?:[^"\\\n]|\\[\s\S])*"?|'(?:[^'\\\n]|\\[\s\S])*'?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|[{}[\],]/g;

/** Finds what looks like a JSON5 object in prose, in one pass. A brace that no key or comment follows is prose. */
export function findObjects(text: string): Candidate[] {
  const found: Candidate[] = [];
  for (let at = text.indexOf("{"); at !== -1; at = text.indexOf("{", at)) {
    const candidate = objectAt(text, at);
    if (candidate) found.push(candidate);
    at = candidate?.end ?? at + 1;
  }
  return found;
}

export function objectAt(text: string, start: number): Candidate | undefined {
  OBJECT_START.lastIndex = start;
  if (!OBJECT_START.test(text)) return undefined;
  const members: string[] = [];
  let memberStart = start + 1;
  let depth = 0;
  TOKEN.lastIndex = start;
  for (let match = TOKEN.exec(text); match && depth <= LIMITS.nesting; match = TOKEN.exec(text)) {
    const [token] = match;
    if (token === "{" || token === "[") depth += 1;
    if (token === "}" || token === "]") depth -= 1;
    if (depth === 0 || (token === "," && depth === 1)) {
      members.push(text.slice(memberStart, match.index));
      memberStart = match.index + 1;
    }
    if (depth === 0) return { start, end: memberStart, members, whole: true };
  }
  return { start, end: text.length, members, whole: false };
}

/** Throws if it is not JSON5. A line separator in a string is escaped first, or the library would print a warning. */
export function parseObject(source: string): Record<string, unknown> {
  const escaped = (text: string): string => (text.length === 1 ? `\\u${text.charCodeAt(0).toString(16)}` : text);
  const inStrings = (token: string): string =>
    /^["']/.test(token) ? token.replace(/\\.|[\u2028\u2029]/gs, escaped) : token;
  return JSON5.parse(/[\u2028\u2029]/.test(source) ? source.replace(TOKEN, inStrings) : source);
}
