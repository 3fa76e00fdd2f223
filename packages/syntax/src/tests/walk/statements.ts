import { isNothing, partOf, type Term } from "../term.ts";
import { assign, bind } from "./bindings.ts";
import { about, claimsFor, claimsOf, matcherOf } from "./claims.ts";
import { branched, evaluate, framed, frameOf, record } from "./context.ts";
import { hoist } from "./definitions.ts";
import { guard, SKIPPED } from "./guards.ts";
import { forEachRow } from "./loops.ts";
import { guardsIn } from "./marks.ts";
import type { Context, Declared, Link, Rule, Value } from "./model.ts";
import { configure, skip } from "./suspend.ts";
import { ABSENT, ASIDE, called, callPath, combine, constant } from "./value.ts";

const SIMPLE = /^(call|await|declare|assign|exit|member|operation)$/;

export const sequence: Rule = ({ parts }, context, use) => {
  const { declared } = context.walk.file;
  const values: Value[] = [];
  hoist(parts, context);
  for (const [index, part] of parts.entries()) {
    const known = declared.size;
    const value = evaluate(part, context, use === "returned" && index === parts.length - 1 ? use : "statement");
    const isOwn = SIMPLE.test(part.kind) && value !== ASIDE && context.calls === 0 && declared.size === known;
    for (let test: Declared | undefined = context.test; test && isOwn; test = test.parent)
      if (!test.statements.has(part.node)) test.statements.set(part.node, value.closure ? "function" : value.key);
    if (value.isAside || value.closure) continue;
    values.push(value);
    context.frame.previous = value;
  }
  const [only] = values;
  return values.length > 1 ? combine("statements", values) : (only ?? ASIDE);
};

export const declaration: Rule = (term, context) => {
  const pattern = partOf(term, 0);
  const value = isNothing(partOf(term, 1)) ? ABSENT : evaluate(partOf(term, 1), context);
  if (pattern.value === "pytestmark") frameOf(context, "test").guards.push(...guardsIn(value.rows ?? [value], context));
  if (pattern.value === "__test__" && value.key === "False") skip(SKIPPED, context);
  if (pattern.value === "failureException") configure(value.key, context);
  bind(pattern, value, context);
  return value.isAside || value === ABSENT ? ASIDE : value;
};

export const assignment: Rule = (term, context) => {
  const value = evaluate(partOf(term, 1), context);
  const target = partOf(term, 0);
  assign(target, value, context);
  return combine("=", [constant(target.kind === "member" ? target.value : ""), value]);
};

const linksOf = (call: Term, context: Context): Link[] =>
  called(evaluate(partOf(call, 0), context, "receiver").links, []);

function mayLeave({ kind, value, parts }: Term): boolean {
  if (kind === "exit") return value !== "throw";
  if (kind === "call") return /^(skip|Skip|xfail)/.test(parts[0]?.value ?? "");
  return kind !== "function" && parts.some(mayLeave);
}

/** The statement by which a block fails its test whenever it runs. */
function failureIn(term: Term, context: Context): Term | undefined {
  if (term.kind === "exit" && term.value === "throw") return /Skip/.test(term.node.text) ? undefined : term;
  if (term.kind === "block" || term.kind === "group") {
    const exit = term.parts.findIndex(mayLeave);
    return term.parts.slice(0, exit < 0 ? undefined : exit).find((part) => failureIn(part, context));
  }
  const callee = partOf(term, 0);
  if (term.kind !== "call" || !/^[\w.:!]+$/.test(callee.kind === "name" ? callee.value : callee.node.text))
    return undefined;
  const links = linksOf(term, context);
  return context.file.dialect.assertions.test(callPath(links)) && matcherOf(links, context.file)?.[0] === "fail"
    ? term
    : undefined;
}

export const conditional: Rule = (term, context, use) => {
  const condition = evaluate(partOf(term, 0), context);
  const failure = failureIn(partOf(term, 1), context);
  if (failure) {
    const through = failure.kind === "call" ? callPath(linksOf(failure, context)) : undefined;
    const isCertain = through ? !through.startsWith("panic") : /Assertion/.test(failure.node.text);
    for (const claim of claimsFor("!", [condition]))
      record({ ...claim, isCertain, through, written: failure.node }, term.node, context);
    return evaluate(partOf(term, 2), context, use);
  }
  const branches = ["then", "else"].map((side, index) =>
    evaluate(partOf(term, index + 1), branched(context, guard("condition", side, condition.key)), use),
  );
  return use === "statement" && branches.every(({ isAside }) => isAside)
    ? ASIDE
    : combine("if", [condition, ...branches]);
};

export const each: Rule = (term, context) =>
  forEachRow(evaluate(partOf(term, 1), context), context, (row, inner) => {
    bind(partOf(term, 0), row, inner);
    return evaluate(partOf(term, 2), inner, "statement");
  });

export const loop: Rule = (term, context) => {
  const head = evaluate(partOf(term, 0), context);
  const inner = framed(branched(context, guard("loop", head.key), "loop"), "turn");
  return combine("loop", [head, evaluate(partOf(term, 1), inner, "statement")]);
};

export const attempt: Rule = (term, context) => {
  const handlers = term.parts.slice(2);
  const swallowing = handlers.filter((handler) => !failureIn(partOf(handler, 2), context));
  const guards = swallowing.map((handler) => guard("catch", evaluate(partOf(handler, 1), context).key));
  // A return in `finally` discards the error as well.
  if (partOf(term, 1).parts.some(({ kind }) => kind === "exit")) guards.push(guard("catch"));
  const body = evaluate(partOf(term, 0), framed(context, "branch", guards), "statement");
  const handled = handlers.map((handler) => {
    const inner = branched(context, guard("condition", "caught"));
    bind(partOf(handler, 0), combine("error", [body]), inner);
    return evaluate(partOf(handler, 2), inner, "statement");
  });
  return combine("try", [body, ...handled, evaluate(partOf(term, 1), context, "statement")]);
};

export const managed: Rule = (term, context) => {
  const inner = framed(context, "branch");
  const items = term.parts.slice(1);
  const managers = items.map((item) => {
    const manager = evaluate(partOf(item, 0), inner, "receiver");
    const path = callPath(manager.links);
    const claims = claimsOf(manager, context.file);
    if (context.file.dialect.mocks.test(path)) inner.frame.guards.push(guard("mock", manager.key));
    // A manager that the tests define may swallow errors too.
    if (/^\?\(\)$|suppress\(\)$|[rR]aises\w*\(\)$/.test(path)) inner.frame.guards.push(guard("catch"));
    bind(partOf(item, 1), claims[0] ? constant(claims[0].key) : manager, inner);
    return { manager, claims };
  });
  const body = evaluate(partOf(term, 0), inner, "statement");
  const claims = managers.flatMap((manager) => manager.claims);
  for (const claim of claims) record(about(claim, body), term.node, context);
  return claims.length > 0 ? ASIDE : body;
};

export const exit: Rule = (term, context) => {
  const { value: how } = term;
  const value = term.parts[0] ? evaluate(term.parts[0], context, how === "return" ? "returned" : "value") : ASIDE;
  const { branch } = context;
  const frame = frameOf(context, "function", "test");
  if (how === "throw") {
    if (context.file.dialect.skips.test(callPath(value.links))) skip(SKIPPED, context);
    return combine(how, [value]);
  }
  if (/^(return|yield)$/.test(how) && term.parts[0]) frame.returns.push(value);
  if (how === "yield" || frame.tail === term) return value;
  // Outside its own turn of a loop, an exit does not name its row, or each new row would be a new exit.
  const turn = frameOf(context, "turn", "function", "test");
  turn.guards.push(guard("exit", branch ?? ""));
  if (turn.kind === "turn" && how !== "continue")
    (how === "break" ? frameOf(context, "loop") : frame).guards.push(guard("exit", "loop"));
  return combine(how, [value]);
};
