import { keyOf } from "../../key.ts";
import type { Guard, Value } from "./model.ts";
import { combine } from "./value.ts";

const WHY = {
  skip: "The test is now skipped, or may fail.",
  only: "Another test is now marked `only`, which switches this one off.",
  shadowed: "A later statement now replaces or deletes the test.",
  condition: "The assertion now runs under a new or changed condition.",
  loop: "The assertion is now in a new or changed loop, which may be empty.",
  catch: "A failure of the assertion is now caught.",
  exit: "The test may now end before the assertion.",
  uncalled: "The assertion is now in a function that no test calls.",
  callback: "The assertion is now in a callback, which may never run.",
  unplanned: "The test no longer counts its assertions, and this one may never run.",
  unawaited: "The assertion is no longer awaited.",
  setting: "A new or changed setting or mark may keep the test from running or failing.",
  uncollected: "The runner no longer finds the test, or does not run its body.",
  mock: "A new or changed mock now applies to the test.",
};

export function guard(kind: keyof typeof WHY, ...keys: string[]): Guard {
  return { key: keyOf(kind, keys), why: WHY[kind] };
}

export const SKIPPED = guard("skip");
const CONDITIONAL = /(if|unless|^Enabled\w+|^Disabled\w+|^assume\w+|^cfg\w*|importorskip)$/i;

/** A reason is no part of a skip, and a condition is. */
export function skipOf({ links }: Value): Guard {
  const { name = "", args = [] } = links.findLast((link) => CONDITIONAL.test(link.name)) ?? links.at(-1) ?? {};
  const conditions = args.filter(({ label }) => label !== "reason");
  const isConditional = CONDITIONAL.test(name) || (name === "xfail" && conditions.length > 0);
  const kept = conditions.filter((arg, index) => index === 0 || !arg.isText);
  return isConditional ? guard("skip", combine(name, kept).key) : SKIPPED;
}
