import { keyOf } from "../../key.ts";
import type { Context, Value } from "./model.ts";
import { ABSENT, combine, constant, free, linked, listOf, positionOf, primitive, stepsOf } from "./value.ts";

export const moduleNamed = (specifier: string, { file }: Context): string =>
  file.dialect.moduleOf(file.aliases?.get(specifier) ?? specifier, file.path);

export function moduleValue(name: string, { project }: Context): Value {
  const module = project.renamed(name);
  const whole = project.namesIn(module)?.get("exports");
  if (whole && !whole.isRecord) return whole;
  const value = module.startsWith("./") ? { key: keyOf(module), steps: [], links: [{ name: module }] } : free(module);
  return { ...value, module };
}

function exported(object: Value, module: string, name: string, context: Context): Value | undefined {
  if (module === "") return free(name);
  const names = context.project.namesIn(module);
  const found = names?.get(`exports.${name}`) ?? names?.get("exports")?.fields?.get(name) ?? names?.get(name);
  if (found) return found;
  if (module.startsWith("./")) return undefined;
  // In Python, a member of a package may be a module.
  const inner = moduleValue(`${module}.${name}`, context);
  return inner.module ? { ...inner, steps: object.steps } : inner;
}

export function memberOf(object: Value, name: string, context: Context): Value {
  if (name === "default" && (object.module !== undefined || object.closure || object.rows)) return object;
  const own = object.fields?.get(name) ?? (/^\d+$/.test(name) ? object.rows?.[Number(name)] : undefined);
  if (own) return own.closure || object.steps.length === 0 ? own : { ...own, steps: stepsOf([object, own]) };
  const found = object.module === undefined ? undefined : exported(object, object.module, name, context);
  if (found) return found;
  const whole = object.isRecord ? ABSENT.key : (object.origin ?? object.key);
  const member = combine(`.${name}`, [{ ...constant(whole), steps: object.steps }]);
  return { ...member, links: linked(object.links, { name }) };
}

export const nameIn = (index: Value): string | undefined =>
  index.text ?? (index.isPrimitive ? index.key : index.position?.toString());

export function indexOf(object: Value, index: Value, context: Context): Value {
  const name = nameIn(index);
  return name === undefined ? combine("index", [object, index]) : memberOf(object, name, context);
}

/** Each row with its key or its position. */
export function entriesOf(table: Value): Value {
  const entries = table.isRecord
    ? [...(table.fields ?? [])].map(([key, row]) => ({ ...listOf([primitive(key), row]), node: row.node }))
    : table.rows?.map((row, index) => ({
        ...listOf((row.operator === ":" && row.operands) || [positionOf(index), row]),
        node: row.node,
      }));
  return { ...combine("entries", [table]), rows: entries };
}
