import { keyOf } from "../../key.ts";
import { type Kind, partOf } from "../term.ts";
import { asserted, evaluateCall } from "./calls.ts";
import { branched, evaluate, lookUp, scoped, spend } from "./context.ts";
import { defineClass, defineFunction } from "./definitions.ts";
import { guard } from "./guards.ts";
import { entriesOf, indexOf, memberOf, moduleNamed, moduleValue } from "./members.ts";
import type { Rule, Value } from "./model.ts";
import { assignment, attempt, conditional, declaration, each, exit, loop, managed, sequence } from "./statements.ts";
import { configure } from "./suspend.ts";
import { ASIDE, combine, constant, free, listOf, positionOf, primitive, unlabelled } from "./value.ts";

const SPREAD = /^(\.\.\.|\*)$/;

const operation: Rule = ({ value: operator, parts }, outer, use) => {
  const context = operator === "detached" ? branched(outer, guard("callback")) : outer;
  const isLazy = /^(&&|\|\||\?\?|and|or)$/.test(operator);
  const operands: Value[] = [];
  for (const part of parts) {
    const left = isLazy && operands[0];
    operands.push(
      left ? evaluate(part, branched(context, guard("condition", operator, left.key)), use) : evaluate(part, context),
    );
  }
  const [first] = operands;
  if (first && operator === "entries") return entriesOf(first);
  if (first?.rows && /^(positions|below)$/.test(operator))
    return {
      ...combine(operator, operands),
      rows: first.rows.map(({ node }, index) => ({ ...positionOf(index), node })),
    };
  if (first && operator === "keys") return { ...first, rows: undefined };
  const isText = operator === "template" || (/^[+%]$/.test(operator) && operands.some((operand) => operand.isText));
  const isPrimitive = isText || (operator === "-" && operands.length === 1);
  return { ...combine(operator, operands), operator, operands, isText, isPrimitive };
};

const list: Rule = ({ parts, value: type }, context) => {
  const items = parts.flatMap((part) => {
    const item = evaluate(part, context);
    const spread = SPREAD.test(item.operator ?? "") && item.operands?.[0]?.rows;
    if (spread) spend(context, spread.length);
    return spread || (item.closure ? item : { ...item, node: part.node });
  });
  return listOf(items, type);
};

const record: Rule = ({ parts, value: type }, context) => {
  const pairs = parts.map((part) => ({ ...evaluate(part, context), node: part.node }));
  const isRecord = pairs.every(({ label }) => label !== undefined);
  const fields = new Map(
    pairs.map((pair) => {
      const value = unlabelled(pair);
      return [pair.label ?? "", value.closure ? value : { ...value, node: pair.node }];
    }),
  );
  // With a spread or a computed key, the order decides which field wins.
  if (!isRecord || fields.size < pairs.length) return combine(`{${type}}`, pairs);
  return {
    ...combine(
      `{${type}}`,
      pairs.toSorted((a, b) => (a.key < b.key ? -1 : 1)),
    ),
    isRecord,
    fields,
  };
};

export const RULES: Record<Kind, Rule> = {
  name: ({ value: name }, context) => lookUp(name, context) ?? free(name),
  literal: ({ value, node }) => ({
    node,
    ...constant(/^[\w.]{1,30}$/.test(value) ? value : keyOf(JSON.stringify([value]))),
    isPrimitive: !value.startsWith("/"),
  }),
  string: ({ value, node }) => ({ ...primitive(value), node }),
  module: ({ value }, context) => moduleValue(moduleNamed(value, context), context),
  member(term, context, use) {
    const value = memberOf(evaluate(partOf(term, 0), context, "receiver"), term.value, context);
    return (!value.closure && use !== "value" && asserted(term, value, context, use)) || value;
  },
  index: (term, context) => indexOf(evaluate(partOf(term, 0), context), evaluate(partOf(term, 1), context), context),
  call: evaluateCall,
  pair(term, context) {
    const value = evaluate(partOf(term, 0), context);
    return { ...combine(`${JSON.stringify(term.value)}:`, [value]), label: term.value, operands: [value] };
  },
  list,
  record,
  function: defineFunction,
  class: defineClass,
  block: (term, context, use) => sequence(term, scoped(context), use),
  group: sequence,
  declare: declaration,
  assign: assignment,
  if: conditional,
  each,
  loop,
  try: attempt,
  with: managed,
  exit,
  setting({ value }, context) {
    configure(value, context);
    return ASIDE;
  },
  await(term, context, use) {
    const value = evaluate(partOf(term, 0), context, use === "value" || use === "receiver" ? "value" : "awaited");
    const isPlain = value.isAside || value.module !== undefined || value.closure;
    return isPlain ? value : combine("await", [value]);
  },
  operation,
};
