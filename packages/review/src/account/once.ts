import type { Change } from "../repository/change.ts";

/** For what several checks need of one change, and that none of them alters. */
export function oncePerChange<Arguments extends [context: { change: Change }, ...rest: unknown[]], Result>(
  work: (...given: Arguments) => Promise<Result>,
): (...given: Arguments) => Promise<Result> {
  const results = new WeakMap<Change, Promise<Result>>();
  return (...given) => {
    const [{ change }] = given;
    const result = results.get(change) ?? work(...given);
    results.set(change, result);
    return result;
  };
}
