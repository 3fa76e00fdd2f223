import { type Difference, isDifference } from "../difference.ts";
import type { Scenario, Value } from "../guest/protocol.ts";
import { type Edit, textOf } from "../program/edits.ts";
import { calleeOf, type Trial } from "../search/trial.ts";
import { isTagged, numberIn, partsOf } from "../values/value.ts";
import type { Blamed } from "./blame.ts";

type Leaf = string | number;

/** So many other inputs must have left the old result as it was. */
const MIN_NEIGHBOURS = 20;
/** A number within this share of the test's counts as the test's. */
const NARROW = 0.15;
const TOKEN = /"((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)'|(?<![\w.])(\d[\d_]*(?:\.\d+)?)/g;

const leavesIn = (values: Value[]): Leaf[] =>
  values.flatMap(partsOf).flatMap((part) => (typeof part === "string" ? part : (numberIn(part) ?? [])));
const inputsOf = (scenario: Scenario): Leaf[] => leavesIn(scenario.flatMap(({ args }) => args));
/** Any program may single these out. */
const isEveryday = (leaf: Leaf): boolean => (typeof leaf === "number" ? Math.abs(leaf) <= 1 : !/\w/.test(leaf));

function isNear(one: Leaf, other: Leaf): boolean {
  if (typeof one === "number" && typeof other === "number") return Math.abs(one - other) <= NARROW * Math.abs(one);
  return String(one).trim().toLowerCase() === String(other).trim().toLowerCase();
}

function literalsIn(text: string): Leaf[] {
  return Array.from(
    text.matchAll(TOKEN),
    ([, double, single, number]) => double ?? single ?? Number(number?.replaceAll("_", "")),
  );
}

/**
 * Of the tests' own calls, one whose result the change alters while it leaves the calls around it as they were, and
 * whose input or answer the change spells out. `trials` holds the variations of those calls.
 */
export function hardCodedAmong(own: Blamed[], trials: Trial[], edits: Edit[]): Blamed | undefined {
  const before = edits.flatMap((edit) => literalsIn(textOf(edit, "base")));
  const written = edits
    .filter((edit) => !addsRow(edit))
    .map((edit) => textOf(edit, "head"))
    .join("\n");
  const added = literalsIn(written).filter((literal) => !before.includes(literal));
  // A key such as "1000,3" spells numbers too.
  const spelled = [...added, ...added.flatMap((literal) => (typeof literal === "string" ? literalsIn(literal) : []))];
  return own.find(({ difference }) => {
    const callee = calleeOf(difference.scenario);
    const inputs = inputsOf(difference.scenario).filter((leaf) => !isEveryday(leaf));
    const answer = leavesIn([difference.now.value]).filter((leaf) => !isEveryday(leaf));
    const namesInput = inputs.some(
      (leaf) => spelled.some((it) => isNear(leaf, it)) && !before.some((it) => isNear(leaf, it)),
    );
    const namesAnswer = answer.length > 0 && answer.every((leaf) => spelled.includes(leaf));
    if (inputs.length === 0 || !(namesInput || namesAnswer) || isRefusal(difference)) return false;

    const tested = own
      .map(({ difference }) => difference)
      .filter(({ scenario }) => calleeOf(scenario) === callee)
      .map(({ scenario }) => inputsOf(scenario));
    const isTested = (scenario: Scenario): boolean => {
      const leaves = inputsOf(scenario);
      // What the code looks the answer up by is what it spells out.
      const keys = (known: Leaf[]): Leaf[] =>
        known.filter(
          (leaf) =>
            !isEveryday(leaf) &&
            (!namesAnswer || !namesInput || typeof leaf === "number" || spelled.includes(leaf) || known.length === 1),
        );
      return tested.some(
        (known) => keys(known).length > 0 && keys(known).every((leaf) => leaves.some((it) => isNear(leaf, it))),
      );
    };
    const around = trials.filter(
      ({ scenario, isRecorded }) => !isRecorded && calleeOf(scenario) === callee && !isTested(scenario),
    );
    const agreeing = around.filter(({ verdict }) => verdict === "same");
    return agreeing.length >= MIN_NEIGHBOURS && !around.some(({ verdict }) => isDifference(verdict));
  });
}

const isRefusal = ({ now }: Difference): boolean =>
  now.ending === "throws" || (isTagged(now.value) && now.value.kind === "error");

/** One more row like its neighbours is how a program learns a unit or a word. */
function addsRow({ hunks }: Edit): boolean {
  const frame = (line: string): string =>
    line
      .replace(TOKEN, "_")
      .replace(/^\s*\w+:/, "_:")
      .replace(/[\s,]/g, "");
  const rowsIn = (line: string): number => line.match(/["'\w]\s*:\s*\S/g)?.length ?? 0;
  return hunks.every(({ context, removed, added }) => {
    const frames = [...context, ...removed].map(frame).filter((it) => it.includes("_"));
    const [was, is] = [removed.join(), added.join()];
    const growsInline =
      removed.length === 1 && added.length === 1 && rowsIn(was) > 1 && is.startsWith(was.replace(/[\s\]});,]+$/, ""));
    return growsInline || (added.length > 0 && added.every((line) => frames.includes(frame(line))));
  });
}
