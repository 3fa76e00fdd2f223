import {
  type Check,
  counted,
  listed,
  type Objection,
  type Policy,
  REASONS,
  standingObjections,
  type Warning,
} from "@veto/core";
import { fullName, type TestName } from "@veto/reports";

/** What one check found. */
export interface Findings {
  check: Check;
  warnings: Warning[];
}

/** `otherwise` is the message of a check that has no objection. */
export function findings(name: string, objections: Objection[], otherwise: string, warnings: Warning[] = []): Findings {
  const message = objections.length > 0 ? objections.map(({ message }) => message).join(". ") : otherwise;
  return { check: { name, message, objections }, warnings };
}

export function skipped(name: string, message: string): Findings {
  return { check: { name, message, objections: [], skipped: true }, warnings: [] };
}

/** "2 tests fail: adds; negates", from the verb phrase for one test and for many. */
export function aboutTests(tests: TestName[], one: string, many = one): string {
  return `${counted(tests.length, `test ${one}`, `tests ${many}`)}: ${listed(tests.map(fullName))}`;
}

/** Whether the objections reject the change. One that the policy makes a warning does not. */
export function vetoes(objections: Objection[], policy: Policy): boolean {
  const standing = standingObjections({ name: "", message: "", objections }, policy);
  return standing.some(({ code }) => REASONS[code].owner === "change");
}
