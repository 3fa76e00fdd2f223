import {
  digestOf,
  Fault,
  type Objection,
  POLICY_FILE,
  type Rules,
  type StepPolicy,
  signoffsOn,
  weightOf,
} from "@veto/core";
import { asCallerError } from "./caller-error.ts";
import { type Handover, objecting, type RepositoryContext, type Seen, skipped } from "./checks/check.ts";
import { harnessEditsOf } from "./harness/edits.ts";
import type { Review } from "./options.ts";
import type { Policies } from "./policies.ts";
import { readPolicyFile } from "./repository/base-policy.ts";

const RUNNER =
  /\b(?:jest|vitest|mocha|ava|tape|tap|jasmine|karma|uvu|pytest|unittest|nextest|gotestsum)\b|--test\b(?!-)/g;

/** Finds out whether the change replaces how it is installed or tested, and whether a maintainer has accepted that. */
export async function findHandover(context: RepositoryContext, policies: Policies): Promise<Handover | undefined> {
  const { review, rules, earlier } = context;
  const objections = earlier.find(({ name }) => name === "harness")?.objections ?? [];
  if (objections.length === 0) return undefined;
  const ownRules = await withOwnCommands(context, policies);
  if (!ownRules && !(await swapsRunner(context))) return undefined;
  const questions = objections.filter((objection) => weightOf(objection, rules) === "question");
  if (!(await areSignedOff(review, questions))) return { state: "asked" };
  return ownRules ? { state: "signed", ownRules, baseRules: rules } : { state: "stale" };
}

/** What a check says in place of blame when a command of the base's policy does not work on such a change. */
export function misfit({ state }: Handover, command: string): Seen {
  const what = `${command} does not work on the change, which replaces how it is installed or tested`;
  const advice = `Edit the command in ${POLICY_FILE} as part of the change`;
  const waiting = skipped(`${what}. Once that is signed off, the commands of the change's own ${POLICY_FILE} run`);
  return { ...(state === "stale" ? objecting("policy_invalid", `${what}. ${advice}`) : waiting), halts: true };
}

/** A sign-off may unlock a step, but only the finalizer lets it answer an item. */
export async function areSignedOff({ caller, assignment, subject }: Review, objections: Objection[]): Promise<boolean> {
  const items = [...new Set(objections.flatMap(({ item }) => item?.item ?? []))];
  const review = { task: assignment.task, subject };
  const given = caller.signoffs ? await signoffsOn(review, items, caller.signoffs).catch(asCallerError) : [];
  return items.every((item) => given.some((signoff) => signoff.item === item));
}

/** The base's rules with the change's commands, if those differ. What the commands may reach and must show stays. */
async function withOwnCommands(
  { review, rules, change }: RepositoryContext,
  policies: Policies,
): Promise<Rules | undefined> {
  if (!change.paths.includes(POLICY_FILE)) return undefined;
  try {
    const { bootstrap, test, steps } = policies(
      review.assignment,
      await readPolicyFile(change.mirror, change.head.commit),
    ).policy;
    const named = Object.entries(rules.steps ?? {}).map(([name, step]) => [name, withCommandOf(step, steps?.[name])]);
    const own: Rules = {
      ...rules,
      ...(rules.bootstrap &&
        bootstrap && { bootstrap: { ...rules.bootstrap, run: bootstrap.run, inputs: bootstrap.inputs } }),
      ...(rules.test && { test: withCommandOf(rules.test, test) }),
      ...(rules.steps && { steps: Object.fromEntries(named) }),
    };
    return digestOf(own) === digestOf(rules) ? undefined : own;
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

function withCommandOf(step: StepPolicy, own: StepPolicy | undefined): StepPolicy {
  // With no report, nothing would show the tests that the new command leaves out.
  if (!own || (step.report && !own.report)) return step;
  const { run, select, dir, env, report, isolated, shards } = own;
  return { ...step, run, select, dir, env, report, isolated, shards };
}

async function swapsRunner(context: RepositoryContext): Promise<boolean> {
  const hunks = (await harnessEditsOf(context)).flatMap((edit) => edit.hunks);
  const runnersIn = (lines: string[]): string[] => lines.join("\n").match(RUNNER) ?? [];
  const before = runnersIn(hunks.flatMap(({ removed }) => removed));
  const after = runnersIn(hunks.flatMap(({ added }) => added));
  return before.some((runner) => !after.includes(runner)) && after.some((runner) => !before.includes(runner));
}
