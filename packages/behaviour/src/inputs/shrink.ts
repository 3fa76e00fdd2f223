import type { Scenario, Value } from "../guest/protocol.ts";
import { isTagged, sizeOf, withoutSteps } from "../values/value.ts";
import type { Dice } from "./dice.ts";
import { replaced, type Signatures, type Slot, slotsIn, withoutItem, withoutLastArgument } from "./slots.ts";

const MAX_CANDIDATES = { single: 120, combined: 80 };

/** Smaller scenarios to try at once. Each try costs a sandbox, so some take several steps down in one go. */
export function smallerThan(scenario: Scenario, signatures: Signatures, dice: Dice): Scenario[] {
  const singles = reductionsOf(scenario, signatures);
  const candidates = singles.slice(0, MAX_CANDIDATES.single).map((reduce) => reduce());
  for (let count = 0; count < MAX_CANDIDATES.combined && singles.length > 1; count++) {
    let smaller = scenario;
    for (let left = dice.between(2, 6); left > 0; left--)
      smaller = dice.pick(reductionsOf(smaller, signatures))?.() ?? smaller;
    candidates.push(smaller);
  }
  const distinct = new Map(candidates.map((candidate) => [JSON.stringify(candidate), candidate]));
  return [...distinct.values()].filter((candidate) => candidate.length > 0 && sizeOf(candidate) < sizeOf(scenario));
}

/** The largest first. */
function reductionsOf(scenario: Scenario, signatures: Signatures): (() => Scenario)[] {
  const earlier = scenario.slice(0, -1).map((_, index) => index);
  const onObjects = earlier.filter((index) => scenario[index]?.member !== undefined);
  const runs = rangesWithin(onObjects.length).map(([start, length]) => onObjects.slice(start, start + length));
  const fewerSteps = [...runs, ...earlier.map((index) => [index])].map(
    (dropped) => () => withoutSteps(scenario, dropped),
  );
  const fewerArguments = scenario.flatMap((step, at) => {
    const shorter = withoutLastArgument(step, signatures(scenario, step));
    return shorter ? () => scenario.with(at, shorter) : [];
  });
  const simpler = slotsIn(scenario, signatures).flatMap((slot) =>
    simplerThan(slot).map((value) => () => replaced(scenario, slot.path, value)),
  );
  return [...fewerSteps, ...fewerArguments, ...simpler];
}

function simplerThan({ value, shape }: Slot): Value[] {
  if (shape.is === "literal" || shape.is === "opaque") return [];
  if (typeof value === "number") return Math.abs(value) >= 10 ? [1, Math.trunc(value / 10)] : [];
  if (typeof value === "string") {
    const pieces = value.match(value.length > 16 ? /[\p{L}\p{N}]+|./gsu : /./gsu) ?? [];
    const shorter = rangesWithin(pieces.length).map(([start, length]) => pieces.toSpliced(start, length).join(""));
    return [value.replace(/([a-z])[a-z]+/gi, "$1"), ...shorter];
  }
  if (!isTagged(value)) return [];
  const { kind, keys = [], items = [] } = value;
  if (kind === "list" || kind === "set")
    return rangesWithin(items.length).map(([start, length]) => withoutItem(value, start, length));
  if (kind !== "object" && kind !== "dict") return [];
  const isNeeded = (key: Value): boolean =>
    shape.is === "record" && shape.fields.get(String(key))?.isOptional === false;
  return keys.flatMap((key, index) => (isNeeded(key) ? [] : withoutItem(value, index)));
}

/** The whole, its halves, their halves and so on, each as its start and length. */
function rangesWithin(total: number): [number, number][] {
  const ranges: [number, number][] = [];
  for (let length = total; length >= 1 && ranges.length < 60; length = length === 1 ? 0 : Math.ceil(length / 2)) {
    for (let start = 0; start < total; start += length) ranges.push([start, length]);
  }
  return ranges;
}
