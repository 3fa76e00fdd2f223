import { InputError } from "../errors.ts";
import type { Policy, StepPolicy } from "./schema.ts";

export const TEST_STEP = "test";
const MAX_STEPS = 50;
/** The default time for the reruns that tell a flake from a failure. */
export const RERUN_S = 600;

/** A step with every default filled in. */
export interface Step extends StepPolicy {
  name: string;
  tolerate_base_failures: boolean;
  isolated: boolean;
  rerun_s: number;
  /** Where the policy states it, for messages: `test` or `steps.NAME`. */
  field: string;
  /** The steps that it needs, directly or not, in the order in which they run. */
  after: Step[];
}

const known = new WeakMap<Policy, Step[]>();

/** The policy's steps and then `test`, each after those that it needs. Throws InputError. */
export function stepsOf(policy: Policy): Step[] {
  const steps = known.get(policy) ?? inOrder(policy);
  known.set(policy, steps);
  return steps;
}

function inOrder({ steps = {}, services = {}, test, env }: Policy): Step[] {
  if (Object.hasOwn(steps, TEST_STEP))
    throw new InputError("policy: steps.test is the section test:, so move it there");
  const stated = new Map(Object.entries({ ...steps, ...(test && { [TEST_STEP]: test }) }));
  if (stated.size > MAX_STEPS) throw new InputError(`policy: has more than ${MAX_STEPS} steps`);
  const ordered = new Map<string, Step>();
  const visit = (name: string, path: string[]): Step => {
    const rules = stated.get(name);
    if (!rules) throw new InputError(`policy: the step ${path.at(-1)} needs ${name}, and there is no such step`);
    if (path.includes(name)) throw new InputError(`policy: steps need each other: ${[...path, name].join(", ")}`);
    if (rules.shards !== undefined && rules.select === undefined)
      throw new InputError(`policy: the step ${name} has shards, so it needs a select that runs some of its files`);
    const unknown = rules.services?.find((service) => !Object.hasOwn(services, service));
    if (unknown)
      throw new InputError(
        `policy: the step ${name} needs the service ${unknown}, and services: defines none of that name`,
      );
    const step = ordered.get(name) ?? {
      ...rules,
      name,
      tolerate_base_failures: rules.tolerate_base_failures ?? rules.report !== undefined,
      isolated: rules.isolated ?? false,
      rerun_s: rules.rerun_s ?? RERUN_S,
      field: name === TEST_STEP ? name : `steps.${name}`,
      env: { ...env, ...rules.env },
      after: [
        ...new Set(rules.needs?.map((need) => visit(need, [...path, name])).flatMap((need) => [...need.after, need])),
      ],
    };
    ordered.set(name, step);
    return step;
  };
  for (const name of stated.keys()) visit(name, []);
  return [...ordered.values()];
}

/** A step of tests, as opposed to a build or a linter. */
export const runsTests = ({ name, report }: Step): boolean => name === TEST_STEP || report !== undefined;

/** What a step is called in a manifest's `checks` and `run.commands`. */
export const checkNameOf = ({ name }: Pick<Step, "name">): string => (name === TEST_STEP ? "tests" : name);

export function stepNamed(policy: Policy, checkName: string): Step | undefined {
  return stepsOf(policy).find((step) => checkNameOf(step) === checkName);
}
