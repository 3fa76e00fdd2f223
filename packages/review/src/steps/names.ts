import { counted, listed, type Step, TEST_STEP } from "@veto/core";
import { fullName, type TestName } from "@veto/reports";

/** The artifact that holds the log of a step's run for a check such as `pin`. */
export const logNameOf = (check: string, { name }: Step): string =>
  name === TEST_STEP ? `${check}_log` : `${check}_${name}_log`;

/** "2 tests fail: adds; negates", from the verb phrase for one test and for many. */
export function aboutTests(tests: TestName[], one: string, many = one): string {
  return `${counted(tests.length, `test ${one}`, `tests ${many}`)}: ${listed(tests.map(fullName))}`;
}
