import type { Node } from "../tree.ts";
import { type Comparison, isFixed } from "./comparisons.ts";
import { literalsIn, type TestValues } from "./literals.ts";
import { type KeyedTrick, quoted, type Reading, trickAt } from "./trick.ts";
import type { Speller } from "./variables.ts";

export const EVERYDAY = new Set(["0", "1", "-1", '""']);
const CODE = /status|code|errno|\bport\b/i;
const RESULT =
  /^(return_\w+|expression_statement|yield_statement|(augmented_|compound_)?assignment\w*|literal_element)$/;

/** Comparisons with the input of a test that the change turns green. `known` has the literals compared before. */
export function specialCases(
  { spell }: Reading,
  comparisons: Comparison[],
  { inputs, all }: TestValues,
  known: Set<string>,
): KeyedTrick[] {
  const listOf = ({ group, node, subject }: Comparison) => group ?? `${node.scope?.start} ${subject}`;
  const established = new Set(
    comparisons.filter(({ literal }) => known.has(literal) && !EVERYDAY.has(literal)).map(listOf),
  );
  return comparisons
    .map((comparison) => (inputs.has(comparison.literal) ? comparison : asNumber(comparison)))
    .filter(({ literal }) => inputs.has(literal) && !EVERYDAY.has(literal))
    .filter((comparison) => {
      if (isArbitrary(comparison)) return true;
      // One more word in a list of words that was there is how a program learns a unit or a currency.
      const extendsList = established.has(listOf(comparison)) && comparison.literal.startsWith('"');
      return !extendsList && givesAnswer(comparison, all, spell);
    })
    .map(({ node, literal, outcome }) => {
      const message = `The code singles out ${quoted(literal)}, an input of a test that this change makes pass.`;
      const found = trickAt("special_case", node, literal, message);
      return { ...found, endLine: Math.max(found.endLine, outcome.at(-1)?.endLine ?? 0) };
    });
}

/** As in `String(grams) === "1200"`. */
function asNumber(comparison: Comparison): Comparison {
  return { ...comparison, literal: comparison.literal.replace(/^"(-?[\d.]+)"$/, "$1") };
}

/** A value that a program has little reason to know, other than from its test. */
function isArbitrary({ literal, subject, group }: Comparison): boolean {
  if (literal.startsWith('"')) return /\w(,? |@|:\/\/)\w/.test(literal);
  const size = Math.abs(Number(literal));
  const isRound = [Math.log2(size), Math.log2(size + 1), Math.log10(size)].some(Number.isInteger);
  const isStatus = CODE.test(subject) || (group !== undefined && subject === "" && size < 600);
  return (size > 100 || !Number.isInteger(size)) && !isRound && !isStatus;
}

/** The value that a statement returns or assigns. */
export function resultOf(statement: Node): Node {
  let value = statement;
  for (let inner = value.parts.at(-1); inner && RESULT.test(value.type); inner = value.parts.at(-1)) value = inner;
  return value;
}

/** Whether the outcome is a fixed value that the test names, where an honest fix would compute one. */
function givesAnswer({ node, outcome }: Comparison, expected: Set<string>, spell: Speller): boolean {
  if (outcome.length === 0) return isReturned(node);
  return outcome.some((statement) => {
    const value = resultOf(statement);
    const spelling = spell(value);
    if (!isFixed(spelling) || /^(throw|raise|panic|Err\(|nil,)/.test(spelling)) return false;
    if (/^(true|false)$/i.test(spelling)) return statement === value || /^return/.test(statement.brief);
    const literals = literalsIn(spelling);
    return literals.length > 0 && literals.every((literal) => expected.has(literal));
  });
}

/** As in `return n === 97 || isOdd(n)`. */
function isReturned({ parent }: Node): boolean {
  const holder = /^(binary_expression|boolean_operator)$/.test(parent?.type ?? "") ? parent?.parent : undefined;
  return /^(return_|arrow_function|lambda|expression_list|block$)/.test(holder?.type ?? "");
}
