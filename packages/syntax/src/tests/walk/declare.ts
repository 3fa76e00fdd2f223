import { partOf, type Term } from "../term.ts";
import { evaluate, framed, guess, isolated, record } from "./context.ts";
import { enter } from "./functions.ts";
import { guard, SKIPPED, skipOf } from "./guards.ts";
import { forEachRow } from "./loops.ts";
import { memberOf } from "./members.ts";
import type { Closure, Context, Declared, Guard, Value } from "./model.ts";
import { ABSENT, ASIDE, called, callPath, free } from "./value.ts";

/** A test in a loop is one declaration, however many rows it has. */
export function declared(term: Term, title: string, isSuite: boolean, guards: Guard[], context: Context): Declared {
  const { declared } = context.walk.file;
  const skipped = guards.includes(SKIPPED);
  const found = declared.get(term.node) ?? { title, isSuite, term, skipped, only: false, statements: new Map() };
  declared.set(term.node, Object.assign(found, { parent: context.test }));
  return found;
}

/** A test runs once its suite is declared, and a subtest at once. */
export function schedule(test: Declared, guards: Guard[], context: Context, body: (context: Context) => void): void {
  const run = (): void => isolated(framed({ ...context, test, branch: undefined }, "test", [...guards]), body);
  if (context.test && !context.test.isSuite) run();
  else context.later.tests.push(run);
}

/** What a hook assigns or mocks holds for the tests of its suite. */
export function hook(closure: Closure, context: Context): Value {
  closure.isCalled = true;
  const run = (): unknown => enter(closure, (name) => free(closure.term.value && name ? name : "t"), context);
  if (context.test && !context.test.isSuite) run();
  else context.later.hooks.push(run);
  return ASIDE;
}

function guardsOf(callee: Value, options: Value[]): Guard[] {
  const path = callPath(callee.links);
  const isSkipped = /(^|\.)(x[a-z]+|skip|skipIf|runIf|todo|fixme|fail(s|ing)?)\b/.test(path);
  const flags = options.flatMap(({ fields }) =>
    ["skip", "todo", "expectFailure", "fails"].flatMap((name) => fields?.get(name) ?? []),
  );
  const set = flags.filter(({ key }) => !/^(false|undefined|null)$/.test(key));
  return [
    ...(isSkipped ? [skipOf(callee)] : []),
    ...options.flatMap(({ fields }) => fields?.get("retry") ?? []).map(({ key }) => guard("setting", key)),
    ...set.map((flag) => (flag.isPrimitive ? SKIPPED : guard("skip", flag.key))),
  ];
}

/** Declares the test or the suite of a call such as `it("adds", …)`. Undefined for any other call. */
export function declareByCall(term: Term, callee: Value, context: Context): Value | undefined {
  const [written, ...args] = term.parts;
  const path = callPath(called(callee.links, []));
  const [title] = args;
  const inline = args.findLast(({ kind }) => kind === "function");
  const isKnown = context.file.dialect.testCalls.test(path);
  const isWrapped = inline && title !== inline && /^(it|test|describe)(\.\w+)?$/.test(written?.node.text ?? "");
  if (!title || callee.closure || !(isKnown || isWrapped)) return undefined;
  const body = inline ?? args.slice(1).findLast(({ kind }) => /^(name|member|call)$/.test(kind));
  if (!body && !(title.kind === "string" && /^(test\.)?x?(it|test)(\.todo|\.skip)?\(/.test(path))) return undefined;

  const options = args.filter((arg) => arg !== body).map((arg) => evaluate(arg, context));
  const guards = [
    ...guardsOf(callee, options),
    ...(body ? [] : [SKIPPED]),
    // Mocha ignores a test that another test declares.
    ...(inline?.node.type.startsWith("generator") || (path === "it()" && context.test?.isSuite === false)
      ? [guard("uncollected")]
      : []),
    ...(isKnown ? [] : [guard("callback", callee.key)]),
  ];
  const isSuite = /describe|context|^(test\.)?suite(?!\(\)[.(])/.test(isKnown ? path : (written?.node.text ?? ""));
  const text = title === inline ? "" : title.kind === "string" ? title.value : title.node.text;
  const test = declared(term, text, isSuite, guards, context);
  test.body = inline;
  test.isPlanned ||= /^(done|cb|callback|next)$/.test(inline?.parts[0]?.parts[0]?.value ?? "");
  test.only = /(^f|\.only\b)/.test(isKnown ? path : `.${written?.node.text}`) || options.some(isOnly);
  const table = callee.links.findLast(({ name }) => name === "each" || name === "for");
  const run = (row: Value | undefined, outer: Context): Value => {
    schedule(test, guards, outer, (inner) => {
      const value = evaluate(body ?? partOf(term, -1), inner);
      const argumentAt = (_: string, index: number): Value => {
        if (!row) return index === 0 ? free("t") : ABSENT;
        return row.rows && table?.name === "each" ? memberOf(row, String(index), inner) : index === 0 ? row : free("t");
      };
      if (value.closure) enter(Object.assign(value.closure, { isCalled: true }), argumentAt, inner);
      else if (body) record(guess(value.head ?? value), body.node, inner);
    });
    return ASIDE;
  };
  if (table?.args?.[0]) forEachRow(table.args[0], context, run);
  else run(undefined, context);
  return ASIDE;
}

const isOnly = ({ fields }: Value): boolean => fields?.get("only")?.key === "true";
