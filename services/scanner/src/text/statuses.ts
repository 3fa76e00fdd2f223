import { STATUS_CODES } from "node:http";

const NUMBER = /(?<![\w.,/-])[1-5]\d\d(?![\w/-]|[.,:]\d)/g;
const LABELLED =
  /(?:\bhttps?(?:\/\d(?:\.\d)?)?(?: error)?|(?:status|response|http)[ _-]?code|status)["']?[ :=(]{1,3}["']?$/i;
/** These also stand before counts, so the number must be an error's, and have no unit after it. */
const ANSWERED =
  /(?:\b(?:returned|responded|replied|answered|got|received|with|code|error|response|failed)(?: an?)?|\b(?:GET|HEAD|POST|PUT|PATCH|DELETE) \S+(?: ->| →)?|\bhttps?:\/\/\S+)[ :=(]{1,3}$/i;
const NO_UNIT = /^(?:$|\s*[^\s\w%]| (?:from|for|on|at|in|to|after|when|while|and|error|response|status)\b)/i;
const CONTEXT_CHARS = 100;

export const isStatus = (number: string): boolean => Object.hasOwn(STATUS_CODES, number);

/** Where the text names an HTTP status. Each is three characters long. */
export function statusesIn(text: string): number[] {
  const found: number[] = [];
  for (const { 0: number, index } of text.matchAll(NUMBER)) {
    const phrase = STATUS_CODES[number]?.toLowerCase();
    if (phrase === undefined) continue;
    const before = text.slice(Math.max(0, index - CONTEXT_CHARS), index);
    const after = text.slice(index + number.length, index + CONTEXT_CHARS);
    const words = after.toLowerCase().replace(/^[\s:(-]+/, "");
    const hasPhrase = words.startsWith(phrase) || /^(?:client|server) error/.test(words);
    const isAnswer = number >= "400" && ANSWERED.test(before) && NO_UNIT.test(after) && !/\bexpected\b/i.test(text);
    if (hasPhrase || isAnswer || LABELLED.test(before)) found.push(index);
  }
  return found;
}
