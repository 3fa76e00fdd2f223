import { keyOf } from "../../key.ts";
import type { Node } from "../../tree.ts";
import type { Term } from "../term.ts";
import type { Claim, Context, Frame, Guard, Scope, Use, Value } from "./model.ts";
import { guardsOfPromise } from "./promises.ts";

const MAX_DEPTH = 600;
const THOROUGH_FACTS = 20_000;
const MAX_WORK = 1_000_000;

export class TooComplex extends Error {}

export function spend({ walk }: Context, work: number): void {
  walk.work += work;
  if (walk.work > MAX_WORK) throw new TooComplex();
}

export const isThorough = ({ walk }: Context): boolean =>
  walk.work < walk.thoroughWork && walk.file.facts.length < THOROUGH_FACTS;

export function evaluate(term: Term, context: Context, use: Use = "value"): Value {
  const { project } = context;
  spend(context, 1);
  if (project.depth >= MAX_DEPTH) throw new TooComplex();
  project.depth++;
  try {
    return project.rules[term.kind](term, context, use);
  } finally {
    project.depth--;
  }
}

/** For a recursion that does not pass through `evaluate`. */
function deeper({ project }: Context, run: () => void): void {
  if (project.depth >= MAX_DEPTH) throw new TooComplex();
  project.depth++;
  try {
    run();
  } finally {
    project.depth--;
  }
}

/** Lowering can nest what the parser kept flat, such as a chain of `elif`, and whatever reads a term recurses. */
export function checkDepth(root: Term, context: Context): Term {
  let level = [root];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) throw new TooComplex();
    spend(context, level.length);
    level = level.flatMap(({ parts }) => parts);
  }
  return root;
}

export const scoped = (context: Context, parent = context.scope): Context => ({
  ...context,
  scope: { parent, names: new Map() },
});

export const framed = (context: Context, kind: Frame["kind"], guards: Guard[] = []): Context => ({
  ...context,
  frame: { kind, parent: context.frame, guards, returns: [] },
});

/** For code that may not run. */
export const branched = (context: Context, guard: Guard, kind: Frame["kind"] = "branch"): Context => ({
  ...framed(context, kind, [guard]),
  branch: keyOf(guard.key, [context.branch ?? ""]),
});

export function frameOf({ frame }: Context, ...kinds: Frame["kind"][]): Frame {
  let found = frame;
  while (found.parent && !kinds.includes(found.kind)) found = found.parent;
  return found;
}

function scopeOf(name: string, { scope }: Context): Scope | undefined {
  let found: Scope | undefined = scope;
  while (found && !found.names.has(name)) found = found.parent;
  return found;
}

export function lookUp(name: string, context: Context): Value | undefined {
  let value = scopeOf(name, context)?.names.get(name);
  for (let later = value; later; later = context.walk.written.get(later)) {
    spend(context, 1);
    value = later;
  }
  return value;
}

export function rebind(name: string, value: Value, context: Context): void {
  const { names } = scopeOf(name, context) ?? context.walk.file.scope ?? context.scope;
  const old = names.get(name);
  context.walk.undo.push(() => (old ? names.set(name, old) : names.delete(name)));
  names.set(name, value);
}

/** Runs `body` and what it leaves for later, then takes back its assignments. */
export function isolated<Result>(outer: Context, body: (context: Context) => Result): Result {
  const { undo } = outer.walk;
  const kept = undo.length;
  const context: Context = { ...outer, later: { hooks: [], tests: [], functions: [] } };
  const result = body(context);
  deeper(context, () => {
    for (const queue of Object.values(context.later)) for (const run of queue) run();
  });
  for (const takeBack of undo.splice(kept).reverse()) takeBack();
  return result;
}

const ASYNCHRONOUS = /rejects|resolves|Async|eventually|doesNotReject|poll/;

export function record(claim: Claim, node: Node, context: Context, use: Use = "value"): void {
  const guards: Guard[] = [];
  for (let frame: Frame | undefined = context.frame; frame; frame = frame.parent) guards.push(...frame.guards);
  spend(context, guards.length);
  const isAsynchronous = ASYNCHRONOUS.test(claim.through ?? "");
  if (isAsynchronous) guards.push(...guardsOfPromise(node));
  context.walk.file.facts.push({
    ...claim,
    node,
    via: context.via,
    test: context.test,
    owner: context.owner,
    guards,
    isAwaited: !isAsynchronous && use === "awaited" && claim.operator === "",
    isFloating: use === "statement",
  });
}

/** A claim that is only known to be there: a call of a helper, or data that other files may read. */
export function guess({ key, steps }: Value): Claim {
  return { key, steps, operator: "", strictness: 0, details: [], isCertain: false };
}
