import type { Tagged, Value } from "../guest/protocol.ts";
import { field, isTagged, kindOf, numberIn, UNDEFINED } from "./value.ts";

export interface Leniency {
  /** Members that are no concern of a caller. */
  isHidden(name: string): boolean;
  /** The new value may have further fields, and its patterns may be spelled otherwise. */
  mayGrow?: boolean;
  /** It may be kept in another kind of collection, as the state of an object may. */
  mayReshape?: boolean;
}

const ERROR_FIELD = /^(err|errors?|error_?(message|text|description))$/i;
/** Sums in another order round otherwise. */
const TOLERANCE = 1e-12;

/** Whether a caller could tell the two apart. */
export function areAlike(old: Value | undefined, now: Value | undefined, leniency: Leniency): boolean {
  if (old === now || [old, now].some((value) => /^(any|unknown)$/.test(kindOf(value)))) return true;
  const [before, after] = [numberIn(old), numberIn(now)];
  if (before !== undefined && after !== undefined) return areClose(before, after);
  if (!isTagged(old) || !isTagged(now)) return false;
  const kinds = `${old.kind} ${now.kind}`;
  if (/^(instance|function) (instance|function|object)$|^object instance$/.test(kinds)) {
    return haveAlikeMembers(old, now, leniency);
  }
  if (old.kind !== now.kind) return leniency.mayReshape === true && !/undefined|failure/.test(kinds);
  if (old.kind === "error") return isSameRefusal(old, now);
  if (old.kind === "object" || old.kind === "dict") return haveAlikeEntries(old, now, leniency);
  if (old.kind === "regexp" && leniency.mayGrow) return true;
  if (old.kind === "pickle" && leniency.mayGrow && old.text?.startsWith("re.compile(")) return true;
  if (old.kind === "decimal") return Number(old.text) === Number(now.text);
  const [olds = [], nows = []] = [old.items, now.items];
  return (
    old.text === now.text && olds.length === nows.length && olds.every((item, at) => areAlike(item, nows[at], leniency))
  );
}

function areClose(old: number, now: number): boolean {
  if (Object.is(old, now) || old === now) return true;
  if (Number.isInteger(old) && Number.isInteger(now)) return false;
  return Number.isFinite(old - now) && Math.abs(old - now) <= TOLERANCE * Math.max(1, Math.abs(old));
}

/** Whoever caught the old error catches the new one too. Its text does not count. */
function isSameRefusal(old: Tagged, now: Tagged): boolean {
  const status = old.items?.[1] ?? null;
  return (now.keys ?? []).includes(old.text ?? "") && (status === null || status === now.items?.[1]);
}

function haveAlikeEntries(old: Tagged, now: Tagged, leniency: Leniency): boolean {
  const byKey = ({ keys = [], items = [] }: Tagged): Map<string, Value | undefined> =>
    new Map(keys.map((key, index) => [JSON.stringify(key), items[index]]));
  const [before, after] = [byKey(old), byKey(now)];
  const absent = old.kind === "object" ? UNDEFINED : undefined;
  return [...before.keys(), ...(leniency.mayGrow ? [] : after.keys())].every((key) => {
    const [was = absent, is = absent] = [before.get(key), after.get(key)];
    const isErrorText = ERROR_FIELD.test(key.slice(1, -1)) && [was, is].every((it) => typeof it === "string" && it);
    return isErrorText || areAlike(was, is, leniency);
  });
}

/** How an object keeps its state is its own affair, so only members that both have count. A function has no state. */
function haveAlikeMembers(old: Tagged, now: Tagged, leniency: Leniency): boolean {
  return differingMembers(old, now, leniency).length === 0;
}

export function differingMembers(old: Tagged, now: Tagged, leniency: Leniency): Value[] {
  return (old.keys ?? []).filter((key) => {
    const [was, is] = [field(old, key), field(now, key)];
    if (leniency.isHidden(String(key))) return false;
    if (kindOf(was) === "failure") return false;
    if (is === undefined) return old.text === "function" && now.keys !== undefined;
    return !areAlike(was, is, { ...leniency, mayReshape: true });
  });
}

/** What two runs of the same code have in common. */
export function blurred(one: Value, other: Value | undefined): Value {
  if (!isTagged(one) || !isTagged(other)) return one === other ? one : { kind: "any" };
  const frame = ({ kind, text, keys, items }: Tagged): string => JSON.stringify([kind, text, keys, items?.length]);
  if (frame(one) !== frame(other)) return { kind: "any" };
  return one.items ? { ...one, items: one.items.map((item, index) => blurred(item, other.items?.[index])) } : one;
}
