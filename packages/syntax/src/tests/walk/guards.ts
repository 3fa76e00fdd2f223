import { frameOf } from "./context.ts";
import type { Context, Guard, Value } from "./model.ts";
import { combine, keyOf, pathOf } from "./value.ts";

const WHY = {
  skip: "The test is now skipped, or may fail.",
  only: "Another test is now marked `only`, which switches this one off.",
  shadowed: "A later test of the same name now replaces this one.",
  condition: "The assertion now runs under a new or changed condition.",
  loop: "The assertion is now in a new or changed loop, which may be empty.",
  catch: "A failure of the assertion is now caught.",
  exit: "The test may now end before the assertion.",
  uncalled: "The assertion is now in a function that no test calls.",
  callback: "The assertion is now in a callback, which may never run.",
  unplanned: "The test no longer counts its assertions, and this one may never run.",
  unawaited: "The assertion is no longer awaited.",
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

/** From here on in the test, or in every test of the suite. */
export function skip(skipped: Guard, context: Context): void {
  const isCertain = skipped === SKIPPED && !context.branch;
  frameOf(context, "test").guards.push(isCertain ? SKIPPED : guard("skip", skipped.key, context.branch ?? ""));
  if (isCertain && context.test && !context.owner) context.test.skipped = true;
}

const ASSERTS = /(^|\.)(assert|expect|pytest|unittest|should)/;

/** A patch of an assertion library outlives the test that makes it. */
export function mock(target: Value, patch: Value, context: Context): void {
  const isShared = ASSERTS.test(pathOf(target.links)) && !context.owner;
  (isShared ? context.walk.top : frameOf(context, "test")).guards.push(guard("mock", patch.key));
}
