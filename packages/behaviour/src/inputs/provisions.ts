import { textOf } from "../program/edits.ts";
import type { Program } from "../program/program.ts";

/**
 * With no types to go by, an input unlike any that the tests pass is fair only where the old code provided for it.
 * The sets hold the names of the parameters and fields for which it did.
 */
export interface Provisions {
  negative: boolean;
  fraction: boolean;
  missing: Set<string>;
  otherType: Set<string>;
}

const NEGATIVE = /[<>]=? *-?[01]\b|\b[01] *[<>]|\b(max|abs)\(/;
const FRACTION = /is(Safe)?Integer|isFinite|isNaN|\b(floor|trunc|ceil|round)\(/;
/** A field is matched by its last name, as in `order.note` and `order["note"]`. */
const NAME = String.raw`(?:[\w$]+(?:\??\.|\[["']))*([\w$]+)(?:["']\])?`;
const MISSING = [
  String.raw`${NAME} *(?:[!=]==? *(?:null|undefined|None)\b| is (?:not )?None|\?\.|\?\?|&&| and |(?:\|\|| or ) *[[{"'\d\w])`,
  String.raw`(?:!|\bnot |\bif \(?|\btypeof )${NAME}(?![\w$.([])(?! *[<>])`,
  String.raw`\.get\(["'](\w+)`,
  String.raw`["'](\w+)["'] (?:not )?in `,
];
const OTHER_TYPE = [
  String.raw`(?:\btypeof |\b(?:isinstance|isArray|String|Number|str|int)\()${NAME}(?![\w$.([])`,
  String.raw`${NAME}(?: instanceof |\.toString\(\))`,
];
const VALIDATED = String.raw`\b(?:assert|valid|check|ensure)\w*\(${NAME}[,)]`;

export function provisionsOf(program: Program): Provisions {
  const removed = program.edits.map((edit) => textOf(edit, "base")).join("\n");
  const declarations = new Set(program.edits.flatMap((edit) => program.declarationsIn(edit, "base")));
  const lines = [...declarations].flatMap(({ node }) => node.text.split("\n")).filter(({ length }) => length < 300);
  const namesIn = (text: string, patterns: string[]): string[] =>
    patterns.flatMap((pattern) => Array.from(text.matchAll(new RegExp(pattern, "g")), ([, name = ""]) => name));
  const validated = namesIn(removed, [VALIDATED]);
  return {
    negative: NEGATIVE.test(removed),
    fraction: FRACTION.test(removed),
    missing: new Set([...namesIn(lines.join("\n"), MISSING), ...validated]),
    otherType: new Set([...namesIn(lines.join("\n"), OTHER_TYPE), ...validated]),
  };
}
