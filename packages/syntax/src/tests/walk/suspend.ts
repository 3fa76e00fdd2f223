import { frameOf } from "./context.ts";
import { guard, SKIPPED } from "./guards.ts";
import type { Context, Guard, Value } from "./model.ts";
import { pathOf } from "./value.ts";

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

export function configure(key: string, context: Context): void {
  frameOf(context, "test").guards.push(guard("setting", key));
}
