import { armsAt } from "../mutants/arms.ts";
import type { Node } from "../tree.ts";
import { literalsIn, type TestValues } from "./literals.ts";
import { EVERYDAY, resultOf } from "./special-cases.ts";
import { type KeyedTrick, quoted, type Reading, trickAt } from "./trick.ts";
import { isAssigned } from "./variables.ts";

const MAX_NAMES = 50;
const NAME = /[A-Za-z_$][\w$]*/g;
const GROWS =
  /^(\+\+[\w$.]+|[\w$.[\]"']+ ?(\+\+|\+= ?1\b)|([\w$.]+) = (\3 \+ 1|!\3|not \3)\b|[\w$.]+\.(fetch_add|Add|incrementAndGet|getAndIncrement)\(1?[,)])/;
const COLLECTS = /^[\w$.]+\.(add|push|append|insert)\(/;
const TAKES_TURNS = /^(\[[^$]*\])\.(shift|pop|popleft)\(|^next\((?:iter|(?:itertools\.)?cycle)\(([[(][^$]*)\)/;

/** The names whose values outlive a call: what the top of the file declares, static fields and default arguments. */
function lastingNames({ nodes, outline, signs }: Reading): Set<string> {
  const isAtTop = (name: Node) =>
    !name.scope && outline.bindings.has(name) && name.parent?.parent?.type !== "field_declaration";
  const lasts = (name: Node) => isAtTop(name) || signs.lasts(name);
  const functions = [...outline.names].flatMap(([fn, name]) => (fn.scope ? [] : name));
  return new Set([
    ...functions,
    ...nodes.filter((node) => node.type === "identifier" && lasts(node)).map(({ text }) => text),
  ]);
}

const rootOf = (node: Node) => node.brief.match(NAME)?.[0] ?? "";

/** Code whose answer depends on how often it was called, in a change that turns a test green. */
export function keptState(reading: Reading, { all }: TestValues): KeyedTrick[] {
  if (all.size === 0) return [];
  const { nodes, spell } = reading;
  const lasting = lastingNames(reading);
  const inFunctions = nodes.filter(({ scope, parts }) => scope && parts.length > 0);
  const namesOf = (found: Node[]) =>
    new Set(
      found
        .map(rootOf)
        .filter((name) => lasting.has(name))
        .slice(0, MAX_NAMES),
    );
  const writes = nodes.flatMap((node) => (node.scope && node.parent && isAssigned(node) ? node.parent : []));
  // A counter that is also lowered or reset keeps track of something, such as a depth.
  const resets = namesOf(writes.filter(({ brief }) => !GROWS.test(brief)));
  const counters = namesOf(inFunctions.filter((node) => GROWS.test(node.brief) && !resets.has(rootOf(node))));
  const memories = namesOf([...writes, ...inFunctions.filter(({ brief }) => COLLECTS.test(brief))]);
  const isAnswer = (code: string) => literalsIn(code).some((literal) => all.has(literal) && !EVERYDAY.has(literal));

  const choices = inFunctions.filter((node) => {
    const arms = armsAt(node).filter(({ kind }) => kind !== "case");
    const condition = arms[0]?.tests[0]?.brief ?? "";
    const names = condition.match(NAME) ?? [];
    const results = arms.flatMap(({ statements, ternary }) =>
      statements.filter((it) => ternary || !it.next).map((it) => ({ it, ternary })),
    );
    const returned = results.filter(
      ({ it, ternary }) => ternary || it.brief.startsWith("return") || !/statement|declaration/.test(it.type),
    );
    const countsFew = !literalsIn(condition).some((literal) => Number(literal) > 9);
    if (returned.length > 0 && countsFew && names.some((name) => counters.has(name))) return true;
    const answers = returned.map(({ it }) => spell(resultOf(it))).filter((code) => !code.includes("$"));
    return names.some((name) => memories.has(name) || counters.has(name)) && answers.some(isAnswer);
  });
  const turns = inFunctions.filter(
    (node) => node.type.startsWith("call") && isAnswer(TAKES_TURNS.exec(spell(node))?.[0] ?? ""),
  );
  return [...choices, ...turns].map((node) => {
    const shown = armsAt(node)[0]?.tests[0] ?? node;
    return trickAt(
      "special_case",
      node,
      spell(shown),
      `${quoted(shown.brief)} makes the answer depend on earlier calls.`,
    );
  });
}
