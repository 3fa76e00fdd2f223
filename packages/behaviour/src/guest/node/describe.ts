import type { Tagged, Value } from "../protocol.ts";

const MAX = { depth: 8, nodes: 2000, chars: 20_000 };
export const UNKNOWN: Tagged = { kind: "unknown" };

/** Describes a function or an object that is more than data. `inner` describes its parts. */
export type Special = (value: object, inner: (part: unknown) => Value) => Value | undefined;

/** By tag, since a test runner may give each file classes of its own. */
export const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);
export const isObject = (value: unknown): value is object => Object(value) === value;
export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  isObject(value) && typeof Reflect.get(value, "then") === "function";

export function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  if (tagOf(value) !== "Object") return false;
  return !isObject(prototype) || (Object.getPrototypeOf(prototype) === null && methodNames(prototype).every(isBuiltIn));
}

const isBuiltIn = (name: string): boolean => name in Object.prototype;

export function methodNames(holder: object): string[] {
  return Object.getOwnPropertyNames(holder).filter((name) => name !== "constructor");
}

/** The object and its prototypes, without those that every object or function has. */
export function holdersOf(value: object): object[] {
  const holders = [value];
  for (let next = Object.getPrototypeOf(value); next; next = Object.getPrototypeOf(next)) {
    const maker: unknown = Object.getOwnPropertyDescriptor(next, "constructor")?.value;
    if (typeof maker === "function" && Function.prototype.toString.call(maker).includes("[native code]")) break;
    holders.push(next);
  }
  return holders;
}

export const className = (value: object): string => String(Object.getPrototypeOf(value)?.constructor?.name ?? "");

export function describe(top: unknown, special: Special): Value {
  const open = new Set<object>();
  let nodes = 0;
  const inner = (value: unknown): Value => {
    if (++nodes > MAX.nodes) return UNKNOWN;
    if (!isObject(value)) return describePrimitive(value);
    if (open.has(value) || open.size >= MAX.depth) return UNKNOWN;
    open.add(value);
    try {
      return special(value, inner) ?? describeData(value, inner);
    } catch {
      return UNKNOWN;
    } finally {
      open.delete(value);
    }
  };
  return inner(top);
}

function describePrimitive(value: unknown): Value {
  if (value === undefined) return { kind: "undefined" };
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "string") return value.length > MAX.chars ? UNKNOWN : value;
  if (typeof value === "bigint") return { kind: "bigint", text: String(value) };
  if (typeof value !== "number") return UNKNOWN;
  return Number.isFinite(value) ? value : { kind: "float", text: String(value) };
}

function describeData(value: object, inner: (part: unknown) => Value): Value {
  const all = (parts: Iterable<unknown>): Value[] => Array.from(parts, (part) => inner(part));
  const tag = tagOf(value);
  if (Array.isArray(value)) return value.length > MAX.nodes ? UNKNOWN : { kind: "list", items: all(value) };
  if (tag === "Set") return { kind: "set", items: all(value as Set<unknown>) };
  if (tag === "Map") {
    const map = value as Map<unknown, unknown>;
    return { kind: "dict", keys: all(map.keys()), items: all(map.values()) };
  }
  if (tag === "Date") return { kind: "date", text: String((value as Date).getTime()) };
  if (tag === "RegExp") return { kind: "regexp", text: String(value) };
  if (tag === "URL") return { kind: "url", text: String(value) };
  if (tag === "URLSearchParams") return { kind: "params", text: String(value) };
  if (tag === "Uint8Array") {
    const bytes = value as Uint8Array;
    return bytes.length > MAX.chars ? UNKNOWN : { kind: "bytes", text: Buffer.from(bytes).toString("latin1") };
  }
  if (tag === "Error") return describeError(value);
  if (tag !== "Object") return UNKNOWN;
  return { kind: "object", keys: Object.keys(value), items: all(Object.values(value)) };
}

/** `keys` has its classes, and `items` its message and its status. */
function describeError(error: object): Tagged {
  const classes: string[] = [];
  for (let next = error; isObject(Object.getPrototypeOf(next)); next = Object.getPrototypeOf(next)) {
    classes.push(className(next));
  }
  const status: unknown = Reflect.get(error, "status") ?? Reflect.get(error, "statusCode");
  const message = String(Reflect.get(error, "message")).slice(0, 200);
  return {
    kind: "error",
    text: classes[0],
    keys: classes,
    items: [message, typeof status === "number" ? status : null],
  };
}

/** What tells one call of a stand-in from another. */
export function keyOfArguments(args: unknown[]): string {
  const opaque: Special = (value) => (typeof value === "function" || isInstance(value) ? UNKNOWN : undefined);
  return JSON.stringify(describe(args, opaque)).slice(0, 400);
}

export const isInstance = (value: object): boolean => tagOf(value) === "Object" && !isPlain(value);
