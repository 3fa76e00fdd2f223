import type { Node } from "../../tree.ts";
import { partOf, type Term } from "../term.ts";
import { evaluate, lookUp, rebind, spend } from "./context.ts";
import { memberOf, nameIn } from "./members.ts";
import type { Context, Value } from "./model.ts";
import { mock } from "./suspend.ts";
import { ABSENT, combine, constant, free, isGlobal, pathOf, stepOf, stepsOf } from "./value.ts";

const MAX_FIELDS = 64;
const NEW_OBJECT = /^(new|object_creation)_expression$/;

/** What a variable holds after an assignment that may not run. */
function merged(old: Value | undefined, value: Value, { branch }: Context): Value {
  return old && branch ? combine("either", [constant(branch), old, value]) : value;
}

export function define(name: string, value: Value, context: Context): void {
  const { names, isClass } = context.scope;
  names.set(name, merged(names.get(name), value, context));
  if (isClass) names.set(`this.${name}`, value);
}

export function bind(pattern: Term, value: Value, context: Context, set = define): void {
  const { kind, parts } = pattern;
  if (kind === "name") set(pattern.value, value, context);
  else if (kind === "member" || kind === "index") assign(pattern, value, context);
  else if (kind === "pair") bind(partOf(pattern, 0), memberOf(value, pattern.value, context), context, set);
  else if (kind === "record") for (const part of parts) bind(part, value, context, set);
  else if (kind === "operation" && pattern.value === "context") bind(partOf(pattern, 0), free("t"), context, set);
  else if (kind === "operation" && pattern.value === "default") {
    const fallback = evaluate(partOf(pattern, 1), context);
    const isKnown = value.isPrimitive || value.rows || value.isRecord;
    bind(
      partOf(pattern, 0),
      value === ABSENT ? fallback : isKnown ? value : combine("or", [value, fallback]),
      context,
      set,
    );
  } else
    for (const [index, part] of parts.entries()) {
      const item = kind === "list" ? memberOf(value, String(index), context) : combine(`part ${index}`, [value]);
      bind(part, item, context, set);
    }
}

const SETTINGS = /^(process\.env|os\.environ|module|exports|this|t$)/;

export function assign(target: Term, value: Value, context: Context): void {
  if (target.kind === "name") {
    const old = lookUp(target.value, context);
    // An assignment to a name that the file never declares replaces something of the code under test.
    if (!old && !target.value.startsWith("this.")) mock(free(target.value), combine(target.value, [value]), context);
    rebind(target.value, merged(old, value, context), context);
    return;
  }
  if (target.kind !== "member" && target.kind !== "index") {
    bind(target, value, context, (name, part) => assign({ ...target, kind: "name", value: name }, part, context));
    return;
  }
  const holder = partOf(target, 0);
  const object = evaluate(holder, context, "receiver");
  const place = evaluate(target, context, "receiver");
  const patch = combine("=", [place, value]);
  if (isGlobal(object) && !SETTINGS.test(pathOf(object.links))) mock(place, patch, context);
  else if (target.value === "__test__") assign(holder, ABSENT, context);
  else write(holder, object, patch, fieldOf(target, context), context);
}

const fieldOf = (target: Term, context: Context): string | undefined =>
  target.kind === "member" ? target.value : nameIn(evaluate(partOf(target, 1), context));

/** Notes a write to one field of `object`, or to any if `name` is unknown, and so to the objects that hold it. */
export function write(holder: Term, object: Value, patch: Value, name: string | undefined, context: Context): void {
  if (object.closure || object.isPrimitive) return;
  spend(context, object.fields?.size ?? 0);
  const { key, steps } = combine("written", [object, patch]);
  const isKnown = name !== undefined && (object.fields?.size ?? 0) < MAX_FIELDS;
  const changed: Value = isKnown
    ? {
        ...object,
        key,
        steps,
        rows: undefined,
        origin: object.origin ?? object.key,
        fields: new Map(object.fields).set(name, patch),
      }
    : { key, steps, links: object.links };
  if (holder.kind === "name") {
    const { written, undo } = context.walk;
    rebind(holder.value, changed, context);
    if (object === ABSENT) return;
    written.set(object, changed);
    undo.push(() => written.delete(object));
  } else if (holder.kind === "member" || holder.kind === "index") {
    const outer = partOf(holder, 0);
    write(outer, evaluate(outer, context, "receiver"), changed, fieldOf(holder, context), context);
  } else affect(holder, patch, holder.node, context);
}

/** Notes a statement that may change the variable at the root of `target`. */
export function affect(
  target: Term,
  statement: Value,
  node: Node,
  context: Context,
  changes: Partial<Value> = {},
): void {
  let root = target;
  while (root.kind !== "name" && !NEW_OBJECT.test(root.node.type) && root.kind !== "function" && root.parts[0])
    root = root.parts[0];
  if (root.kind !== "name") return;
  const old = lookUp(root.value, context) ?? free(root.value);
  if (old.closure || old.isPrimitive || old.key === "t") return;
  const steps = [stepOf(statement.key, node, stepsOf([old, statement]))];
  rebind(root.value, { ...old, ...changes, steps }, context);
}
