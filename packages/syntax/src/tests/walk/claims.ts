import { DEEP, EXACT, type Matcher, SAME_OBJECT, SAME_TYPE } from "../dialect.ts";
import type { Claim, File, Link, Value } from "./model.ts";
import { callPath, combine, constant, free, pathOf, stepsOf } from "./value.ts";

const NEGATED: Record<string, string> = { "==": "!=", "!=": "==", "===": "!==", "!==": "===", "!": "ok" };
const COMPARISON = /^([=!]==?|[<>]=?|is|is not|in|not in|instanceof)$/;

/** One spelling for `assert a == b`, `assertEqual(b, a)` and `if a != b { fail }`. */
export function claimsFor(operator: string, operands: Value[], strictness = SAME_OBJECT): Claim[] {
  const [first, second] = operands;
  const { operator: inner = "", operands: parts = [] } = first ?? {};
  if (operator === "ok" && (inner === "!" || COMPARISON.test(inner))) return claimsFor(inner, parts);
  if (operator === "!" && NEGATED[inner]) return claimsFor(NEGATED[inner], parts);
  if ((operator === "ok" && /^(&&|and)$/.test(inner)) || (operator === "!" && /^(\|\||or)$/.test(inner)))
    return parts.flatMap((part) => claimsFor(operator, [part]));
  if (/^[=!]==$/.test(operator))
    return claimsFor(operator.slice(0, 2), operands, operator === "===" ? EXACT : undefined);
  if (first && second?.key === "None" && /^is( not)?$/.test(operator)) return claimsFor(`${operator} None`, [first]);

  const ordered = /^([=!]=|equals)$/.test(operator) ? operands.toSorted((a, b) => (a.key < b.key ? -1 : 1)) : operands;
  // Beside a primitive, only the type tells one equality from another.
  const widened = strictness & SAME_TYPE ? EXACT : SAME_OBJECT;
  const { key, steps } = combine(operator, ordered);
  const isPrimitive = operands.some((operand) => operand.isPrimitive);
  return [{ key, steps, operator, strictness: isPrimitive ? widened : strictness, details: [], isCertain: true }];
}

export function matcherOf(links: Link[], { dialect }: File): Matcher | undefined {
  const names = links.map(({ name }) => name);
  return dialect.matchers.get(names.join(".")) ?? dialect.matchers.get(names.at(-1) ?? "");
}

const isMessage = (arg: Value): boolean => arg.isText === true || /^(msg|message)$/.test(arg.label ?? "");

/** A matcher that abbreviates a comparison, as that comparison. */
function plainly(operator: string, [subject, operand]: Value[]): Claim[] | undefined {
  const [, comparison, word] = /^([=!]==) (\w+)$/.exec(operator) ?? [];
  if (!subject) return undefined;
  if (comparison && word) return claimsFor(comparison, [subject, { ...constant(word), isPrimitive: true }]);
  if (!operand) return undefined;
  if (operator === "length") return claimsFor("===", [combine(".length", [subject]), operand]);
  if (operator === "isinstance") return claimsFor("ok", [combine("call", [free(operator), subject, operand])]);
  const [expected] = operand.links.at(-1)?.args ?? [];
  const isEquality = operator === "hamcrest" && /^(is|equalTo)\(\)$/.test(callPath(operand.links));
  return isEquality && expected ? claimsFor("equals", [subject, expected]) : undefined;
}

const OPPOSITES: Record<string, string> = { ok: "!", "!": "ok", match: "doesNotMatch" };

/** The one matcher that `not` and `deep` make of the next. Undefined if there is none. */
function modified([operator, arity, strictness]: Matcher, modifiers: string, args: Value[]): Matcher | undefined {
  if (modifiers === "deep") return operator === "==" ? [operator, arity, DEEP] : undefined;
  if (operator === "==") return [modifiers === "not" && strictness === EXACT ? "!=" : "differs", arity];
  if (modifiers !== "not") return undefined;
  if (/^[=!]== /.test(operator)) return [(operator[0] === "=" ? "!" : "=") + operator.slice(1), arity];
  const opposite = operator === "throws" && args.length === 0 ? "doesNotThrow" : OPPOSITES[operator];
  return opposite ? [opposite, arity] : undefined;
}

function matched(name: string, matcher: Matcher | undefined, args: Value[]): Claim[] {
  if (!matcher) return claimsFor(name, args).map((claim) => ({ ...claim, operator: "" }));
  const [operator, arity, strictness] = matcher;
  const extras = args.slice(arity);
  const options = extras.filter(({ fields }) => fields?.has("skip") || fields?.has("todo"));
  const plain = options.length === 0 && plainly(operator, args);
  if (plain) return plain;
  if (/^(throws|rejects|raises)$/.test(operator)) {
    const details = extras.map((arg, index) => (arg.label ? arg.key : `${index} ${arg.key}`));
    return claimsFor(operator, args.slice(0, arity)).map((claim) => ({ ...claim, details, steps: stepsOf(args) }));
  }
  // A third operand is a tolerance, and options can switch an assertion off.
  const operands = args
    .slice(0, arity)
    .filter((arg, index) => index < 2 || !(isMessage(arg) || arg.operator === "function"));
  return claimsFor(operator || name, [...operands, ...options], strictness);
}

function direct(links: Link[], whole: Value, file: File): Claim[] {
  const { name = "", args = [] } = links.at(-1) ?? {};
  const matcher = matcherOf(links, file);
  const own = args.filter((arg) => arg.label !== "msg" && !/^(t|this\.T\(\))$/.test(pathOf(arg.links)));
  if (file.hasMessageFirst && own[0]?.isText && own.length > Math.min(matcher?.[1] ?? 2, 2)) own.shift();
  if (/^(throws|rejects)$/.test(matcher?.[0] ?? "") && own.at(-1)?.isText) own.pop();
  // `mock.assert_called()` is about its receiver.
  const isMethod = name.startsWith("assert_") && links.length > 1 && !matcher;
  const isCertain = name !== "panic" && (matcher !== undefined || links[0]?.name !== "t");
  return matched(name, matcher, isMethod ? [whole] : own).map((claim) => ({ ...claim, isCertain }));
}

function fluent(links: Link[], start: number, whole: Value, { dialect }: File): Claim[] {
  const [first, ...rest] = links.slice(start);
  const args = first?.args ?? rest[0]?.args ?? [];
  // After another name, as in `request(app).expect(200)`, what comes before is part of the claim.
  if (start > 0 || !args[0]) return (first?.args ?? rest[0]) ? matched("fluent", undefined, [whole]) : [];
  let subject = args.length > 1 && !args[1]?.isText ? combine("subject", args) : args[0];
  const claims: Claim[] = [];
  // In `expect(a).to.be(b)`, the last filler is the matcher.
  const words = rest.filter(
    (link) =>
      !dialect.fillers.test(link.name) || (link === rest.at(-1) && link.args && dialect.matchers.has(link.name)),
  );
  let modifiers: string[] = [];
  for (const [index, { name, args = [] }] of words.entries()) {
    const isLast = index === words.length - 1;
    if (!isLast && /^(not|deep)$/.test(name)) modifiers.push(name);
    else if (!isLast && name === "resolves") subject = combine("await", [subject]);
    else {
      const known = dialect.matchers.get(`expect.${name}`) ?? dialect.matchers.get(name);
      const merged = isLast && known && modifiers.length > 0 ? modified(known, modifiers.join(), args) : undefined;
      if (!merged && modifiers.length > 0) subject = combine(modifiers.join(), [subject]);
      modifiers = [];
      if (isLast || dialect.checks.test(name)) claims.push(...matched(name, merged ?? known, [subject, ...args]));
      else subject = combine(name, [subject, ...args]);
    }
  }
  return claims;
}

/** What a whole chain of members and calls asserts, if anything. */
export function claimsOf(value: Value, file: File): Claim[] {
  const { links } = value;
  const { assertions, subjects } = file.dialect;
  const through = callPath(links);
  const end = links.findIndex(({ args }, index) => args && assertions.test(callPath(links.slice(0, index + 1))));
  // With one argument, assertThat starts a chain.
  const isChain = subjects.test(links[end]?.name ?? "") && links[end]?.args?.length === 1;
  if (end >= 0 && !isChain) return direct(links.slice(0, end + 1), value, file).map((claim) => ({ ...claim, through }));
  const start = links.findIndex(({ name }, index) => subjects.test(name) && (index === 0 || name !== "then"));
  if (start < 0) return [];
  const isCertain = start === 0 || links[start]?.name === "should";
  return fluent(links, start, value, file).map((claim) => ({ ...claim, isCertain, through }));
}

/** The claim of `with pytest.raises(…)` or of a mark, about the code under it. */
export function about(claim: Claim, body: Value): Claim {
  const { key, steps } = combine("about", [{ ...constant(claim.key), steps: claim.steps }, body]);
  return { ...claim, key, steps };
}
