import { field, textAt } from "../../tree.ts";
import { partOf, type Term } from "../term.ts";
import { define } from "./bindings.ts";
import { claimsFor } from "./claims.ts";
import { evaluate, guess, lookUp, record, scoped, spend } from "./context.ts";
import { declared, hook, schedule } from "./declare.ts";
import { type Arguments, asFunction, canFollow, closureOf, enter, follow, hasDefault, nameOf } from "./functions.ts";
import { guard } from "./guards.ts";
import { forEachRow } from "./loops.ts";
import { cellOf, expectedBy, guardsIn, nameOfMark, optionOf, type Table, tablesIn } from "./marks.ts";
import type { Closure, Context, Value } from "./model.ts";
import { configure } from "./suspend.ts";
import { ABSENT, ASIDE, callPath, combine, constant, free, stepOf } from "./value.ts";

const marksOf = (term: Term, context: Context): Value[] =>
  (term.marks ?? []).map((mark) => ({ ...evaluate(mark, context, "receiver"), node: mark.node }));
const signatureOf = (term: Term): string => `${term.value}/${partOf(term, 0).parts.length}`;
const isFixture = ({ marks = [] }: Term): boolean => marks.some(({ node }) => /\bfixture\b/.test(node.text));

function publish(term: Term, value: Value, { scope, file }: Context): void {
  if (scope.isClass) scope.names.set(`this.${term.value}`, value);
  if (!scope.isClass || file.dialect.hasImplicitThis) scope.names.set(term.value, value);
  scope.names.set(signatureOf(term), value);
}

/** A function can be called from above its definition. */
export function hoist(statements: Term[], context: Context): void {
  for (const term of statements)
    if (term.kind === "function" && term.value) publish(term, closureOf(term, context), context);
}

/** The value of a parameter that no table fills. */
function fixture(name: string, context: Context): Value {
  const closure = (lookUp(`this.${name}`, context) ?? lookUp(name, context))?.closure;
  if (!closure || !isFixture(closure.term) || !canFollow(closure, context)) return free(name);
  const inner = { ...context, calls: context.calls + 1 };
  const args = partOf(closure.term, 0).parts.map((parameter) => fixture(nameOf(parameter), inner));
  const params = marksOf(closure.term, closure.context).flatMap((mark) => optionOf(mark, "params")?.rows ?? []);
  const value = follow(closure, args, context);
  if (params.length === 0) return value;
  return {
    ...value,
    steps: params.reduce((earlier, row) => [stepOf(row.key, row.node ?? closure.term.node, earlier)], value.steps),
  };
}

const holds = (term: Term, is: (part: Term) => boolean): boolean =>
  term.parts.some((part) => is(part) || (part.kind !== "function" && holds(part, is)));

/** Calling a generator or a coroutine runs none of its body. One that awaits something is taken to have a runner. */
function isNeverRun(term: Term): boolean {
  const isIdle =
    term.node.text.startsWith("async def") && !term.marks && !/\bawait\b|\basync (with|for)\b/.test(term.node.text);
  return isIdle || holds(term, ({ kind, value }) => kind === "exit" && value === "yield");
}

function defineTest(closure: Closure, marks: Value[], context: Context): void {
  const { term } = closure;
  const expected = expectedBy(marks);
  const guards = [
    ...guardsIn(marks, context),
    ...(expected ? [guard("catch")] : []),
    ...(isNeverRun(term) ? [guard("uncollected")] : []),
  ];
  const test = declared(term, term.value, false, guards, context);
  test.body = term;
  closure.isCalled = true;
  closure.isTest = true;
  const run = ([table, ...rest]: Table[], cells: Arguments | undefined, outer: Context): Value => {
    const argumentAt: Arguments = cells ?? ((name, index) => (hasDefault(term, index) ? ABSENT : fixture(name, outer)));
    if (table)
      return forEachRow(table.rows, outer, (row, inner) =>
        run(rest, (name, index) => cellOf(table, row, name, index, inner) ?? argumentAt(name, index), inner),
      );
    const { body } = enter(closure, argumentAt, outer);
    const details = expected?.map(({ key }, index) => `${index} ${key}`) ?? [];
    for (const claim of expected ? claimsFor("throws", [asFunction(body)]) : [])
      record({ ...claim, details }, term.node, outer);
    return ASIDE;
  };
  const name = context.file.dialect.hasImplicitThis
    ? signatureOf(term)
    : `${context.scope.isClass ? "this." : ""}${term.value}`;
  schedule(test, guards, context, (inner) => {
    if (context.scope.names.get(name)?.closure?.term !== term) inner.frame.guards.push(guard("shadowed"));
    run(tablesIn(marks, term.value, inner), undefined, inner);
  });
}

function isTest({ kind, value, marks = [] }: Term, { file: { dialect } }: Context): boolean {
  const written = marks.map(({ node }) => node.text.replace(/^@(\w+\.)*|\(.*/gs, "").replaceAll("::", "."));
  return kind === "function" && (dialect.testNames.test(value) || written.some((name) => dialect.testMarks.test(name)));
}

export function defineFunction(term: Term, context: Context): Value {
  if (!term.value) return closureOf(term, context);
  const hoisted = context.scope.names.get(signatureOf(term));
  const value = hoisted?.closure?.term === term ? hoisted : closureOf(term, context);
  const { closure } = value;
  const { hooks, settings, hasImplicitThis } = context.file.dialect;
  const marks = marksOf(term, context);
  const isTopLevel = !context.owner && context.calls === 0 && (context.test?.isSuite ?? true);
  const isHook =
    hooks.test(term.value) || marks.some((it) => hooks.test(nameOfMark(it)) || optionOf(it, "autouse")?.key === "True");
  const decorators = marks.filter((mark) => !/^(staticmethod|classmethod)$/.test(callPath(mark.links)));
  if (isTopLevel && settings.test(term.value) && (context.test || term.value !== "run")) configure(value.key, context);
  if (closure && isTopLevel && isTest(term, context) && !isFixture(term)) defineTest(closure, marks, context);
  else if (closure && isTopLevel && isHook) hook(closure, context);
  else if (isFixture(term) && closure && isTopLevel && term.node.path.endsWith("conftest.py"))
    context.later.tests.push(() =>
      record(guess(combine(term.value, [fixture(term.value, context)])), term.node, context),
    );
  else if (decorators.length > 0 && !hasImplicitThis && !isFixture(term))
    publish(term, combine("decorated", [...decorators, value]), context);
  else publish(term, value, context);
  return ASIDE;
}

const holdsTests = (term: Term, context: Context): boolean =>
  term.kind === "class" && partOf(term, 1).parts.some((part) => isTest(part, context) || holdsTests(part, context));

/** A class with another name counts as a mixin, if a class of its file extends it. */
function isCollected(term: Term, context: Context): boolean {
  const { dialect, parsed } = context.file;
  if (!dialect.suiteNames || partOf(term, 0).parts.length > 0) return true;
  if (dialect.suiteNames.test(term.value)) return !partOf(term, 1).parts.some(({ value }) => value === "__init__");
  spend(context, parsed.root.children.length);
  return parsed.root.children.some((node) =>
    textAt(field(node, "definition") ?? node, "superclasses")
      .split(/\W+/)
      .includes(term.value),
  );
}

export function defineClass(term: Term, context: Context): Value {
  const bases = partOf(term, 0).parts.map((base) => evaluate(base, context));
  const marks = marksOf(term, context);
  const { scope } = scoped(context);
  scope.isClass = true;
  const inherit = (): void => {
    for (const names of bases.flatMap(({ members }) => members?.names ?? [])) {
      spend(context, names.size);
      for (const [name, value] of names) scope.names.set(name, value);
    }
  };
  inherit();
  const body: Term = { ...partOf(term, 1), kind: "group" };
  const mixins = bases.filter(({ links }) => !/TestCase$|^object$/.test(callPath(links)));
  const isSuite = holdsTests(term, context) || partOf(term, 0).parts.some(({ node }) => /Test/.test(node.text));
  if (!isSuite) {
    evaluate(body, { ...context, scope }, "statement");
    // A member is a step, so that a new one costs nothing.
    const members = [...scope.names].filter(([name]) => name.startsWith("this."));
    const steps = members.reduce<Value["steps"]>(
      (earlier, [name, it]) => [stepOf(combine(name, [it]).key, term.node, earlier)],
      [],
    );
    define(term.value, { ...combine("class", [...bases, ...marks]), steps, members: scope }, context);
    return ASIDE;
  }
  const guards = [...guardsIn(marks, context), ...(isCollected(term, context) ? [] : [guard("uncollected")])];
  const tables = marks.filter((mark) => nameOfMark(mark) === "parametrize");
  define(term.value, { ...constant("suite"), members: scope }, context);
  schedule(declared(term, term.value, true, guards, context), guards, context, (outer) => {
    const inner = { ...outer, scope };
    if (lookUp(term.value, context)?.members !== scope) inner.frame.guards.push(guard("shadowed"));
    // A base that is a suite has its members only now.
    inherit();
    const inherited = (term.marks ?? []).filter((_, index) => tables.some((table) => table === marks[index]));
    const parts = body.parts.map((part) =>
      part.kind === "function" ? { ...part, marks: [...inherited, ...(part.marks ?? [])] } : part,
    );
    evaluate({ ...body, parts }, inner, "statement");
    // Inherited tests read what the class sets, and they may be in another file.
    for (const part of mixins.length > 0 ? body.parts.filter(({ kind }) => kind === "declare") : []) {
      const { value: name } = partOf(part, 0);
      record(guess(combine(name, [scope.names.get(name) ?? ASIDE])), part.node, inner);
    }
  });
  return ASIDE;
}
