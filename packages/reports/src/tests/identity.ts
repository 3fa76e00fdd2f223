import { identityOf, type TestName } from "./results.ts";

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}";
const DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}";
/** Go writes a space in a title as `_`, so \b will not do. */
const word = (pattern: string, flags = ""): RegExp =>
  new RegExp(`(?<![A-Za-z\\d])(?:${pattern})(?![A-Za-z\\d])`, `g${flags}`);

/** What can differ between two runs of the same code. A plain small number is not here: it tells two tests apart. */
const VOLATILE: [mask: string, pattern: RegExp][] = [
  // Colour codes, of which vitest drops the escape character and pytest spells it out.
  ["", /(?:#x1B|\\x1b)?\[\d{1,3}(?:;\d{1,3}){0,9}m/g],
  ["<path>", /(?<![\w.])(?:\/private)?\/(?:tmp|var\/tmp|var\/folders|dev\/shm)\/[^\s\0'"`)\]]+/g],
  ["<id>", word("[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}", "i")],
  ["<time>", /(?<!\d)\d{4}-\d\d-\d\d(?:[T _]\d\d[:-]\d\d(?:[:-]\d\d(?:[.,]\d+)?)?(?:Z|[ _]?[+-]\d\d:?\d\d)?)?/g],
  ["<time>", word(`(?:${DAY},?[ _])?(?:${MONTH}[ _]{1,2}\\d\\d?,?|\\d\\d?[ _]${MONTH})(?:[ _]\\d{4})?`)],
  ["<time>", word("\\d\\d?[/.]\\d\\d?[/.]\\d{4}|\\d{4}/\\d\\d?/\\d\\d?")],
  ["<time>", word("\\d\\d?:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:[ _][AP]M)?|\\d\\d?:\\d\\d[ _][AP]M|\\d\\d:\\d\\d")],
  ["<time>", /m=\+\d+\.\d+|datetime\(\d[\d, ]{0,40}/g],
  ["<duration>", word("(?:\\d+[hm]){0,2}\\d+(?:\\.\\d+)?[ _]?(?:[nuµm]?s|(?:milli|micro|nano)?sec(?:ond)?s?)")],
  ["<address>", /(?<![A-Za-z\d])0x[\da-f]{6,}|(?<=[\w;]@)[\da-f]{5,8}\b/gi],
  ["<port>", /(?<=(?:localhost|\d\.\d{1,3}|\]|[ _]):|(?<![a-z])(?:port|pid)[ _:=#]{0,3})\d{2,7}(?!\d)/gi],
  ["<id>", word("0\\.\\d{10,}|\\d{10,}(?:\\.\\d+)?|[0-7][\\dA-HJKMNP-TV-Z]{25}")],
  ["<id>", word("(?=[a-f]{0,63}\\d)[\\da-f]{8,128}|(?=[a-f]{0,6}\\d)(?=\\d{0,6}[a-f])[\\da-f]{6,7}", "i")],
];

/** pytest's `[…]`, Go's `#01`, and JUnit's `[1]` with the arguments that follow it. */
const ROW = /\[.*$|#\d{2,}(?=\/|$)/g;

/** A test's identity without the times, ids, addresses, ports and temporary paths in its titles. */
export function looseIdentityOf(test: TestName): string {
  return VOLATILE.reduce((text, [mask, pattern]) => text.replace(pattern, mask), identityOf(test));
}

/** What the rows of one table share. */
export function tableOf({ suite, name }: TestName): string {
  return looseIdentityOf({ suite, name: name.replace(ROW, (row) => rowMasked(row)) });
}

function rowMasked(row: string): string {
  if (row.startsWith("#")) return "";
  return /^\[\d+\]|\]$/.test(row) ? "[…]" : row;
}
