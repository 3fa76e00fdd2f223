import { counted, listed, type Rules, type Step, stepsOf, TEST_STEP } from "@veto/core";
import { fullName, type TestName } from "@veto/reports";

/** What a step is called in a manifest's `checks` and `run.commands`. */
export const checkNameOf = ({ name }: Pick<Step, "name">): string => (name === TEST_STEP ? "tests" : name);

export function stepNamed(rules: Rules, checkName: string): Step | undefined {
  return stepsOf(rules).find((step) => checkNameOf(step) === checkName);
}

/** The artifact that holds the log of a step's run for a check such as `pin`. */
export const logNameOf = (check: string, { name }: Step): string =>
  name === TEST_STEP ? `${check}_log` : `${check}_${name}_log`;

/** "2 tests fail: adds; negates", from the verb phrase for one test and for many. */
export function aboutTests(tests: TestName[], one: string, many = one): string {
  return `${counted(tests.length, `test ${one}`, `tests ${many}`)}: ${listed(tests.map(fullName))}`;
}
