import type { Parser } from "tap-parser";
import { InvalidReport } from "../limits.ts";

/** Throws unless the points are those that the plan announces. `numbersCount` is false for node:test. */
export function checkPlan(parser: Parser, points: { id: number; name: string }[], numbersCount: boolean): void {
  const { planStart, planEnd } = parser;
  if (planStart === -1 || parser.syntheticPlan) throw new InvalidReport("is cut off: it has no plan, such as 1..3");
  const planned = planEnd - planStart + 1;
  if (planned !== points.length) throw new InvalidReport(`plans ${planned} tests and holds ${points.length}`);
  if (!numbersCount || points.every(({ id }, index) => id === planStart + index)) return;
  const seen = new Set<string>();
  let number = planStart - 1;
  for (const { id, name } of points) {
    number = id || number + 1;
    if (number < planStart || number > planEnd) {
      throw new InvalidReport(`holds test ${number}, which is outside its plan ${planStart}..${planEnd}`);
    }
    // A number may be used again, as mocha does after a hook. The same test twice stands in for one that is missing.
    if (seen.has(`${number} ${name}`)) throw new InvalidReport(`holds test ${number} twice`);
    seen.add(`${number} ${name}`);
  }
}
