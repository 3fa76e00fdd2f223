import { isDeepStrictEqual } from "node:util";
import JSON5 from "json5";
import { LIMITS } from "./limits.ts";
import { answerOf } from "./reply-drafts.ts";
import { type Candidate, findObjects, parseObject } from "./reply-objects.ts";

export interface Verdict {
  pass: boolean;
  score: number;
  reasons: string[];
  next_hint: string;
}

/** `given` is the only kind of score that can satisfy a minimum. */
export type ScoreOrigin = "given" | "clamped" | "defaulted" | "absent";

export interface ReadReply {
  verdict: Verdict;
  scoreOrigin: ScoreOrigin;
}

export type ReplyResult = ReadReply | { error: { code: "review_invalid"; message: string } };

export interface ReplyOptions {
  coerce?: "strict" | "lenient";
  /** The object, fenced or not, must be the whole reply. */
  bare?: boolean;
}

type Fields = Record<string, unknown>;

const TRUE_WORDS = ["true", "yes", "pass", "passed", "approve", "approved"];
const FALSE_WORDS = ["", "false", "no", "fail", "failed", "reject", "rejected"];
const PASS_KEY = /(?:^|[{,\s])["']?pass["']?\s*:/;
/** A `pass` key, in any quotes or first in its place, whose value is not plainly true. */
const DISSENT = /(?:["'“”‘’]pass["'“”‘’]|(?:^[ \t]*|[{,]\s*)pass)\s*:(?!\s*["'“‘]?(?:true|yes|1|pass|approve))/im;
/** Each costs a parse, and no honest reply has this many. */
const MOST_CANDIDATES = 200;
/** Read as UTF-8, each of its ASCII characters has a zero beside it. */
const UTF_16 = /(?:[ -~]\0){3}[ -~]/;
const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

class Invalid extends Error {}

/** Reads a reviewer's reply. It never throws, and never repairs. */
export function parseReply(reply: string | Fields, options: ReplyOptions = {}): ReplyResult {
  try {
    return typeof reply === "string" ? readText(reply, options) : read(reply, options);
  } catch (error) {
    if (error instanceof Invalid) return { error: { code: "review_invalid", message: error.message } };
    throw error;
  }
}

function readText(reply: string, options: ReplyOptions): ReadReply {
  if (UTF_16.test(reply)) throw new Invalid("the reply is UTF-16; save it as UTF-8");
  if (Buffer.byteLength(reply) > LIMITS.replyBytes) {
    throw new Invalid(`the reply is larger than ${LIMITS.replyBytes / 1024} KB`);
  }
  const { text, hasDrafts, doubtful } = answerOf(reply);
  const [first, ...others] = verdictsIn(text, options).map((fields) => read(fields, options));
  if (!first) {
    const where = hasDrafts ? " outside its <think> tags, where a verdict is only a draft" : "";
    throw new Invalid(`the reply holds no JSON object with a \`pass\` key${where}`);
  }
  if (others.some((other) => !isDeepStrictEqual(other, first))) {
    throw new Invalid("the reply holds two verdicts that disagree");
  }
  if (!first.verdict.pass) return first;
  assertNoDissent(text);
  if (doubtful.some((draft) => DISSENT.test(draft))) {
    throw new Invalid("an unmatched <think> tag sets aside a `pass` key that disagrees with the verdict");
  }
  return first;
}

function verdictsIn(text: string, { bare }: ReplyOptions): Fields[] {
  const candidates = findObjects(text);
  const possible = candidates.filter(({ start, end, whole }) => !whole || /pass|\\/.test(text.slice(start, end)));
  if (possible.length > MOST_CANDIDATES)
    throw new Invalid(`the reply holds over ${MOST_CANDIDATES} objects that could be its verdict`);
  const verdicts = possible.map((candidate) => verdictOf(text, candidate)).filter((fields) => fields !== undefined);
  const [first] = candidates;
  // A brace with no key after it is prose, unless the text stops there: then a second verdict may have been lost.
  if (text.trimEnd().endsWith("{")) throw new Invalid("the reply is cut off inside an object");
  if (bare && first) {
    const around = `${text.slice(0, first.start).trim()}|${text.slice(first.end).trim()}`;
    if (!/^(?:(```+|~~~+) ?\w*\|\1|\|)$/.test(around)) {
      throw new Invalid("the policy's review.bare demands that the verdict be the whole reply");
    }
  }
  return verdicts;
}

/** If a verdict's own brace is missing or mangled, an object inside it looks top-level. That must not approve. */
function assertNoDissent(text: string): void {
  let at = 0;
  for (const { start, end } of [...findObjects(text), { start: text.length, end: text.length }]) {
    if (DISSENT.test(text.slice(at, start)))
      throw new Invalid("a `pass` key outside any readable object disagrees with the verdict");
    at = end;
  }
}

function verdictOf(text: string, { start, end, members, whole }: Candidate): Fields | undefined {
  if (!whole)
    throw new Invalid(`the reply is cut off inside an object, or is nested deeper than ${LIMITS.nesting} levels`);
  const source = text.slice(start, end);
  let fields: Fields;
  try {
    fields = parseObject(source);
  } catch (error) {
    // Quoted code is passed over. An unreadable verdict is not, or a readable one beside it would win.
    if (!PASS_KEY.test(source)) return undefined;
    throw new Invalid(`an object with a \`pass\` key is not valid JSON5 (${String(error).replace(/^.*JSON5: /, "")})`);
  }
  if (!Object.hasOwn(fields, "pass")) return undefined;
  for (const [key, value] of members.flatMap((member) => Object.entries(parseObject(`{${member}\n}`)))) {
    if (!isDeepStrictEqual(value, fields[key])) {
      throw new Invalid(`the key ${JSON.stringify(key.slice(0, 50))} occurs twice, with values that disagree`);
    }
  }
  return fields;
}

function read(fields: Fields, { coerce }: ReplyOptions): ReadReply {
  if (!Object.hasOwn(fields, "pass")) throw new Invalid("the reply has no `pass` key");
  const { score, scoreOrigin } = readScore(fields.score);
  const reasons = [fields.reasons ?? []].flat().map(asText);
  const verdict = {
    pass: readPass(fields.pass, coerce === "lenient"),
    score,
    reasons: reasons.filter((reason) => reason.trim() !== ""),
    next_hint: asText(fields.next_hint),
  };
  return { verdict, scoreOrigin };
}

function readPass(value: unknown, lenient: boolean): boolean {
  if (value === true || value === 1) return true;
  if (value === false || value === 0 || value === null || value === undefined) return false;
  if (typeof value === "object" && Object.keys(value).length === 0) return false;
  if (typeof value === "string") {
    const word = value.trim().toLowerCase();
    if (FALSE_WORDS.includes(word)) return false;
    if (TRUE_WORDS.includes(word)) return true;
  }
  if (lenient) return true;
  throw new Invalid(`\`pass\` is ${JSON5.stringify(value).slice(0, 80)}, which is neither yes nor no`);
}

function readScore(value: unknown): { score: number; scoreOrigin: ScoreOrigin } {
  if (value === undefined) return { score: 0, scoreOrigin: "absent" };
  const number = typeof value === "string" && DECIMAL.test(value.trim()) ? Number(value) : value;
  if (typeof number !== "number" || !Number.isFinite(number)) return { score: 0.5, scoreOrigin: "defaulted" };
  const score = Math.min(1, Math.max(0, number));
  return { score, scoreOrigin: score === number ? "given" : "clamped" };
}

function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
