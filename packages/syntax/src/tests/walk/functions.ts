import { partOf, type Term } from "../term.ts";
import { bind } from "./bindings.ts";
import { branched, evaluate, framed, isolated, isThorough, scoped } from "./context.ts";
import { guard } from "./guards.ts";
import type { Closure, Context, Guard, Value } from "./model.ts";
import { ABSENT, combine, constant, free, listOf, UNKNOWN, unlabelled } from "./value.ts";

const MAX_CALLS = 6;

export const nameOf = (parameter: Term): string =>
  parameter.kind === "operation" ? partOf(parameter, 0).value : parameter.value;

export const hasDefault = (term: Term, index: number): boolean => partOf(partOf(term, 0), index).value === "default";

export type Arguments = (name: string, index: number) => Value;

/** Walks the body in a frame of its own. The value is that of its statements. */
export function enter(closure: Closure, argumentAt: Arguments, caller: Context): { body: Value; returns: Value[] } {
  const { term, context: home } = closure;
  if (closure.isActive) return { body: constant("recursion"), returns: [] };
  const context = scoped(framed({ ...caller, file: home.file }, "function"), home.scope);
  context.frame.tail = partOf(term, 1).parts.at(-1);
  closure.isActive = true;
  for (const [index, parameter] of partOf(term, 0).parts.entries())
    bind(parameter, argumentAt(nameOf(parameter), index), { ...context, branch: undefined });
  const body = evaluate(partOf(term, 1), context, "statement");
  closure.isActive = false;
  return { body, returns: context.frame.returns };
}

export const asFunction = (body: Value): Value => ({ ...combine("function", [body]), operator: "function" });

/** A function's key takes a walk of its body, which is left until the key is read or its suite ends. */
export function closureOf(term: Term, context: Context): Value {
  const closure: Closure = { term, context };
  let walked: Value | undefined;
  const unknown: Arguments = (name, index) => (/^(t|assert|expect)$/.test(name) ? free(name) : constant(`$${index}`));
  const orDefault: Arguments = (name, index) =>
    context.test && hasDefault(term, index) ? ABSENT : unknown(name, index);
  const force = (): Value => {
    if (walked) return walked;
    walked = constant("recursion");
    const frame = { kind: "test" as const, guards: [guard("uncalled")], returns: [] };
    const alone = { ...context, frame, owner: closure, branch: undefined, via: undefined };
    const forced = [...(context.forced ?? []), term];
    walked = isolated({ ...alone, forced }, (inner) =>
      asFunction(enter({ ...closure, isActive: false }, orDefault, inner).body),
    );
    return walked;
  };
  // A named function may have callers in other files. One that makes itself anew, by a recursion, is walked only once.
  if (context.calls === 0 && !context.forced?.includes(term))
    context.later.functions.push(() => (!closure.isCalled || !(context.test || closure.isTest)) && force());
  return {
    get key() {
      return force().key;
    },
    get steps() {
      return force().steps;
    },
    links: UNKNOWN,
    closure,
  };
}

export const canFollow = (closure: Closure, context: Context): boolean =>
  !closure.isActive && context.calls < MAX_CALLS && isThorough(context);

/** Follows a call into a function of the test side, so that its assertions are the caller's. */
export function follow(closure: Closure, args: Value[], context: Context): Value {
  const parameters = partOf(closure.term, 0).parts;
  const positional = args.filter(({ label }) => label === undefined);
  const argumentAt: Arguments = (name, index) => {
    const isRest = /^(\.\.\.|\*)/.test(parameters[index]?.node.text ?? "");
    if (isRest) return listOf(args.slice(index));
    return unlabelled(args.find(({ label }) => label === name) ?? positional[index] ?? ABSENT);
  };
  closure.isCalled = true;
  const facts = context.walk.file.facts.length;
  const { body, returns } = enter(closure, argumentAt, { ...context, calls: context.calls + 1 });
  const [only] = returns;
  if (only) return returns.length === 1 ? only : combine("returns", returns);
  return { ...body, isAside: context.walk.file.facts.length > facts };
}

/** Walks a function that is handed to code which may or may not call it. */
export function callBack(closure: Closure, argumentAt: Arguments, context: Context, guards: Guard[]): Value {
  closure.isCalled = true;
  const isInline = closure.term.value === "" && closure.context.scope === context.scope;
  if (!isInline && !canFollow(closure, context)) return constant("function");
  const inner = guards.reduce((outer, each) => branched(outer, each), context);
  return asFunction(enter(closure, argumentAt, { ...inner, calls: context.calls + (isInline ? 0 : 1) }).body);
}
