import { partOf, type Term } from "../term.ts";
import { affect } from "./bindings.ts";
import { claimsOf } from "./claims.ts";
import { evaluate, framed, guess, lookUp, record } from "./context.ts";
import { declareByCall, hook } from "./declare.ts";
import { type Arguments, callBack, canFollow, enter, follow } from "./functions.ts";
import { guard, mock, skip, skipOf } from "./guards.ts";
import { forEachRow, tableFrom } from "./loops.ts";
import { memberOf } from "./members.ts";
import type { Context, Use, Value } from "./model.ts";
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

const PATCHES = /^(Object|Reflect)\.(assign|set|definePropert(y|ies)|setPrototypeOf)\(/;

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
function opaque({ receiver, callee, args, path, use }: Call, context: Context): Value {
  const name = callee.links.at(-1)?.name ?? "";
  const owner = receiver?.fields ? [receiver] : [];
  const head = combine("call", [callee, ...owner, ...args.filter(({ closure }) => !closure)]);
  const isPromise = name === "then" && receiver;
  const guards = [
    ...(isPromise || name === "assertAll" ? [] : [guard("callback", name)]),
    ...(isPromise && use === "statement" ? [guard("unawaited")] : []),
    ...(isPromise || context.test?.isPlanned || context.file.dialect.assertions.test(path) ? [] : [guard("unplanned")]),
  ];
  const argumentAt: Arguments = (_, index) =>
    isPromise ? combine("await", [receiver]) : combine(`argument ${index}`, [head]);
  const walked = args.map((arg) => (arg.closure ? callBack(arg.closure, argumentAt, context, guards) : arg));
  const value = combine("call", [callee, ...owner, ...walked]);
  return { ...value, head, links: called(callee.links, walked), isText: /(^|\.)(format|Sprintf)\(\)$/.test(path) };
}

/** The module that a mock names may have moved. */
function target(arg: Value, { node }: Term, { file, project }: Context): Value {
  const module = arg.text === undefined ? undefined : file.dialect.moduleOf?.(arg.text, node.path);
  return module
    ? primitive(module.split(/(?<=\w)(?=\.)/).reduce((name, part) => project.renamed(name + part), ""))
    : arg;
}

function effects({ term, receiver, callee, args, path }: Call, value: Value, context: Context): void {
  const head = value.head ?? value;
  const [written, ...operands] = term.parts;
  if (written?.kind === "member") {
    const rows = /\.(push|append|add)\(\)$/.test(path) && receiver?.rows ? [...receiver.rows, ...args] : undefined;
    affect(written, head, term.node, context, { rows, isRecord: false });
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
      (row, inner) => enter(callback, (_, index) => (index === 0 ? row : ABSENT), inner).body,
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
  const isMock = dialect.mocks.test(path);
  const args = term.parts.slice(1).map((part, index) => {
    const arg = evaluate(part, context);
    return isMock && index === 0 ? target(arg, part, context) : arg;
  });
  const call: Call = { term, receiver, callee, args, path, use };
  const result = followed(call, context);
  if (result) return result;

  const value = opaque(call, context);
  const claim = asserted(term, value, context, use);
  if (claim || use === "receiver") return claim ?? value;
  const isStatement = use !== "value";
  if (context.test && /^(t\.plan|expect\.(assertions|hasAssertions))\(/.test(path)) context.test.isPlanned = true;
  if (dialect.noise.test(path)) return isStatement ? ASIDE : value;
  if (dialect.skips.test(path) && (isStatement || path.includes("importorskip"))) skip(skipOf(value), context);
  else if (isMock || (PATCHES.test(path) && args[0] && isGlobal(args[0])))
    mock(args[0]?.closure ? constant("") : (args[0] ?? callee), value, context);
  else {
    const isHandedContext = args.some(({ links }) => /^(t|assert|expect)$/.test(pathOf(links)));
    const isInTest = context.test ?? context.owner;
    if (isInTest && (isHandedContext || (isStatement && dialect.helpers.test(path))))
      record(guess(value.head ?? value), term.node, context, use);
    if (isStatement && use !== "returned") effects(call, value, context);
  }
  return value;
}
