import { partOf, type Term } from "../term.ts";
import { affect, write } from "./bindings.ts";
import { claimsOf } from "./claims.ts";
import { evaluate, framed, frameOf, guess, lookUp, record, spend } from "./context.ts";
import { declareByCall, hook } from "./declare.ts";
import { type Arguments, callBack, canFollow, enter, follow } from "./functions.ts";
import { guard, skipOf } from "./guards.ts";
import { forEachRow, tableFrom } from "./loops.ts";
import { memberOf, moduleNamed } from "./members.ts";
import type { Context, Use, Value } from "./model.ts";
import { guardsOfPromise } from "./promises.ts";
import { configure, mock, skip } from "./suspend.ts";
import {
  ABSENT,
  ASIDE,
  called,
  callPath,
  combine,
  constant,
  isGlobal,
  pathOf,
  primitive,
  stepOf,
  UNKNOWN,
} from "./value.ts";

interface Call {
  term: Term;
  receiver?: Value;
  callee: Value;
  args: Value[];
  path: string;
  use: Use;
}

/** Records what a chain asserts, once its end is reached. */
export function asserted(term: Term, value: Value, context: Context, use: Use): Value | undefined {
  const claims = use === "receiver" ? [] : claimsOf(value, context.file);
  const { previous } = context.frame;
  for (const claim of claims) {
    // A bare failure says that the statement before it must not get this far.
    const steps = claim.operator === "fail" && previous ? [stepOf(previous.key, term.node, [])] : claim.steps;
    record({ ...claim, steps }, term.node, context, use);
  }
  return claims[0] && { ...value, key: claims[0].key, links: UNKNOWN, isAside: true };
}

function calleeOf(term: Term, context: Context): { receiver?: Value; callee: Value } {
  const written = partOf(term, 0);
  if (written.kind === "member") {
    const receiver = evaluate(partOf(written, 0), context, "receiver");
    return { receiver, callee: memberOf(receiver, written.value, context) };
  }
  const isOverloaded = written.kind === "name" && context.file.dialect.hasImplicitThis;
  const overload = isOverloaded ? lookUp(`${written.value}/${term.parts.length - 1}`, context) : undefined;
  return { callee: overload ?? evaluate(written, context, "receiver") };
}

/** The call, with the functions among its arguments walked. */
function opaque({ term, receiver, callee, args, path }: Call, context: Context): Value {
  const name = callee.links.at(-1)?.name ?? "";
  const owner = receiver?.fields ? [receiver] : [];
  const head = combine("call", [callee, ...owner, ...args.filter(({ closure }) => !closure)]);
  const isPromise = name === "then" && receiver;
  const guards = [
    ...(isPromise || name === "assertAll" ? [] : [guard("callback", name)]),
    ...(isPromise ? guardsOfPromise(term.node) : []),
    ...(isPromise || context.test?.isPlanned || context.file.dialect.assertions.test(path) ? [] : [guard("unplanned")]),
  ];
  const argumentAt: Arguments = (_, index) =>
    isPromise ? combine("await", [receiver]) : combine(`argument ${index}`, [head]);
  const walked = args.map((arg) => (arg.closure ? callBack(arg.closure, argumentAt, context, guards) : arg));
  const value = combine("call", [callee, ...owner, ...walked]);
  return { ...value, head, links: called(callee.links, walked), isText: /(^|\.)(format|Sprintf)\(\)$/.test(path) };
}

/** The module that a mock names may have moved. */
function target(arg: Value, context: Context): Value {
  const module = arg.text === undefined ? undefined : moduleNamed(arg.text, context);
  return module
    ? primitive(module.split(/(?<=\w)(?=\.)/).reduce((name, part) => context.project.renamed(name + part), ""))
    : arg;
}

function effects({ term, receiver, callee, args, path }: Call, value: Value, context: Context): void {
  const head = value.head ?? value;
  spend(context, (receiver?.rows?.length ?? 0) / 16);
  const [written, ...operands] = term.parts;
  if (written?.kind === "member") {
    const rows = /\.(push|append|add)\(\)$/.test(path) && receiver?.rows ? [...receiver.rows, ...args] : undefined;
    // A literal may be an expected value, which is another one after a call of its method.
    const isLiteral = partOf(written, 0).kind === "name" && (receiver?.rows ?? receiver?.isRecord);
    affect(written, head, term.node, context, { rows, isRecord: false, ...(isLiteral && { key: head.key }) });
  } else if (written && !callee.closure && written.kind === "name" && lookUp(written.value, context))
    affect(written, head, term.node, context);
  for (const operand of operands)
    if (/^(name|operation|index)$/.test(operand.kind)) affect(operand, head, term.node, context);
}

function followed(call: Call, context: Context): Value | undefined {
  const { term, receiver, callee, args, path, use } = call;
  const callback = args.find(({ closure }) => closure)?.closure;
  if (callback && context.file.dialect.hooks.test(path)) return hook(callback, context);
  const isLoop = /\.(forEach|for_each)\(\)$/.test(path) || (path.endsWith(".map()") && receiver?.rows);
  if (callback && receiver && isLoop) {
    callback.isCalled = true;
    const isFloating = use === "statement" && callback.term.node.text.startsWith("async");
    const outer = isFloating ? framed(context, "branch", [guard("unawaited")]) : context;
    return forEachRow(
      receiver,
      outer,
      (row, inner, position) => enter(callback, (_, index) => [row, position][index] ?? ABSENT, inner).body,
    );
  }
  if (!callee.closure || !canFollow(callee.closure, context)) return tableFrom(path, receiver, args, context);
  const isFloating = use === "statement" && callee.closure.term.node.text.startsWith("async");
  const inner = framed({ ...context, via: context.via ?? term.node }, "branch", isFloating ? [guard("unawaited")] : []);
  const value = follow(callee.closure, args, inner);
  if (use === "statement" && !value.isAside) effects(call, value, context);
  return value;
}

export function evaluateCall(term: Term, context: Context, use: Use): Value {
  const { dialect } = context.file;
  const { receiver, callee } = calleeOf(term, context);
  const declaration = declareByCall(term, callee, context);
  if (declaration) return declaration;
  const path = callPath(called(callee.links, []));
  const isMock = dialect.mocks.test(path) && !(path.endsWith(".stub()") && term.parts.length === 1);
  const args = term.parts.slice(1).map((part, index) => {
    const arg = evaluate(part, context);
    return isMock && index === 0 ? target(arg, context) : arg;
  });
  const call: Call = { term, receiver, callee, args, path, use };
  const result = followed(call, context);
  if (result) return result;

  const value = opaque(call, context);
  const claim = asserted(term, value, context, use);
  if (claim || use === "receiver") return claim ?? value;
  const isStatement = use !== "value";
  if (context.test && /^(t\.plan|expect\.(assertions|hasAssertions))\(/.test(path)) context.test.isPlanned = true;
  // A test that has called `done` is over.
  if (path === "t()" && args.length === 0) frameOf(context, "test").guards.push(guard("exit", context.branch ?? ""));
  if (dialect.noise.test(path)) return isStatement ? ASIDE : value;
  const [first] = args;
  const isFailure = /exit\(\)$/i.test(path) && first !== undefined && first.key !== "0" && !first.isText;
  if (dialect.skips.test(path) && !isFailure && (isStatement || path.includes("importorskip")))
    skip(skipOf(value), context);
  else if (dialect.settings.test(path)) configure(value.key, context);
  else if (isMock) mock(first?.closure ? constant("") : (first ?? callee), value, context);
  else if (first && dialect.writes.test(path)) {
    if (isGlobal(first)) mock(first, value, context);
    else write(partOf(term, 1), first, value, undefined, context);
  } else {
    const cases = mayAssert(call, context) ? casesOf(call) : [];
    for (const each of cases ?? [value.head ?? value]) record(guess(each), each.node ?? term.node, context, use);
    if (isStatement && use !== "returned" && !cases?.length) effects(call, value, context);
  }
  return value;
}

/** Whether this may be a call of a helper whose code is not among the files. */
function mayAssert({ args, path, use }: Call, { test, owner, file }: Context): boolean {
  if (!(test ?? owner) || path.endsWith(".then()")) return false;
  const isHandedContext = args.some(({ links }) => /^(t|assert|expect)$/.test(pathOf(links)));
  return isHandedContext || (use !== "value" && file.dialect.helpers.test(path));
}

/** A helper that is handed a table makes a claim for each row, so that a new row costs nothing. */
function casesOf({ callee, args }: Call): Value[] | undefined {
  const table = args.find(({ rows }) => rows?.length && rows.every((row) => row.rows ?? row.isRecord));
  if (!table?.rows) return undefined;
  const rest = combine("call", [callee, ...args.filter((arg) => arg !== table && !arg.closure)]);
  return table.rows.map((row) => ({ ...combine("case", [rest, row]), node: row.node }));
}
