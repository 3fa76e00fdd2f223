import type { Value } from "../protocol.ts";
import { className, describe, holdersOf, isInstance, methodNames, type Special } from "./describe.ts";

const MAX_YIELDS = 50;
const FUNCTION_OWN = new Set(["length", "name", "prototype", "arguments", "caller"]);

/** The names that a user of the value can reach. */
export function membersOf(value: object): string[] {
  const names = holdersOf(value).flatMap(methodNames);
  const isOwn = (name: string): boolean => typeof value === "function" && FUNCTION_OWN.has(name);
  return [...new Set(names)].filter((name) => !name.startsWith("_") && !isOwn(name)).sort();
}

/** What a caller can see of a value. `standIns` are Veto's own. */
export function observe(top: unknown, standIns: WeakSet<object>): Value {
  const special: Special = (value, inner) => {
    if (standIns.has(value)) return { kind: "function" };
    const isFunction = typeof value === "function";
    if (isFunction && value !== top) return { kind: "function" };
    if (Symbol.iterator in value && "next" in value) return { kind: "list", items: drain(value).map(inner) };
    if (!isFunction && !isInstance(value)) return undefined;
    const prototype: object = Object.getPrototypeOf(value);
    if (
      !isFunction &&
      !Object.hasOwn(prototype, "constructor") &&
      !Object.values(prototype).some((it) => typeof it === "function")
    ) {
      // Data has become its prototype, as a field named `__proto__` makes it.
      return {
        kind: "object",
        keys: [...Object.keys(value), "__proto__"],
        items: [...Object.values(value), { ...prototype }].map(inner),
      };
    }
    const keys = membersOf(value);
    const items = keys.map((key): Value => {
      try {
        return inner(Reflect.get(value, key));
      } catch {
        return { kind: "failure" };
      }
    });
    if (Symbol.iterator in value) {
      keys.push("[...]");
      items.push(inner(drain(value)));
    }
    return { kind: "instance", text: isFunction ? "function" : className(value), keys, items };
  };
  return describe(top, special);
}

function drain(iterable: object): unknown[] {
  const values: unknown[] = [];
  for (const value of iterable as Iterable<unknown>) if (values.push(value) >= MAX_YIELDS) break;
  return values;
}
