import { posix } from "node:path";
import {
  digestOf,
  Fault,
  type Objection,
  POLICY_FILE,
  type Rules,
  type Step,
  type StepPolicy,
  signoffsOn,
  stepsOf,
  weightOf,
} from "@veto/core";
import { entryAt } from "@veto/git";
import type { Run } from "@veto/workspace";
import { isBroken } from "./blame/verdict.ts";
import { asCallerError } from "./caller-error.ts";
import {
  type Handover,
  objecting,
  type RepositoryContext,
  type SandboxContext,
  type Seen,
  skipped,
} from "./checks/check.ts";
import { harnessEditsOf } from "./harness/edits.ts";
import type { Review } from "./options.ts";
import type { Policies } from "./policies.ts";
import { readPolicyFile } from "./repository/base-policy.ts";

/** What sh answers for a command that it cannot find. */
const NOT_FOUND = 127;
const RUNNER =
  /\b(?:jest|vitest|mocha|ava|tape|tap|jasmine|karma|uvu|pytest|unittest|nextest|gotestsum)\b|--test\b(?!-)/g;

/** Finds out whether the change replaces how it is installed or tested, and whether a maintainer has accepted that. */
export async function findHandover(context: RepositoryContext, policies: Policies): Promise<Handover | undefined> {
  const { review, rules, earlier } = context;
  const objections = earlier.find(({ name }) => name === "harness")?.objections ?? [];
  if (objections.length === 0) return undefined;
  const ownRules = await withOwnCommands(context, policies);
  const swapsRunner = await namesAnotherRunner(context);
  if (!ownRules && !swapsRunner) return undefined;
  const questions = objections.filter((objection) => weightOf(objection, rules) === "question");
  if (!(await areSignedOff(review, questions))) return { state: "asked", ownRules, swapsRunner };
  return ownRules ? { state: "signed", ownRules, baseRules: rules } : { state: "stale", ownRules, swapsRunner };
}

/** Whether the base's command for bootstrap or a step is one that the change is replacing. */
export function isBeingReplaced({ handover, rules }: SandboxContext, name: string): boolean {
  if (!handover || handover.state === "signed") return false;
  const commandIn = (some: Rules): unknown =>
    name === "bootstrap" ? some.bootstrap : stepsOf(some).find((step) => step.name === name);
  if (handover.swapsRunner && name !== "bootstrap") return true;
  return digestOf(commandIn(handover.ownRules ?? rules)) !== digestOf(commandIn(rules));
}

/** Whether such a command does not get as far as the tests. A test that fails is the change's under any command. */
export function cannotStart({ handover, change }: SandboxContext, step: Step, run: Run): boolean {
  const tests = [...(run.report?.value?.values() ?? [])];
  if (step.report) return isBroken(run) || tests.some(({ standIn, failed }) => standIn === "setup" && failed > 0);
  const words = step.run.match(/[\w.@/-]+/g) ?? [];
  const isGone = (word: string): boolean => {
    const path = posix.join(step.dir ?? "", word).replace(/\/$/, "");
    return entryAt(change.tree("base"), path) !== undefined && entryAt(change.tree("head"), path) === undefined;
  };
  const swapsRunner = handover?.state !== "signed" && handover?.swapsRunner;
  return run.unexplained && (swapsRunner || run.exitCode === NOT_FOUND || words.some(isGone));
}

/** What a check says in place of blame when a command of the base's policy does not work on such a change. */
export function misfit({ handover }: SandboxContext, command: string): Seen {
  const what = `${command} does not work on the change, which replaces how it is installed or tested`;
  const advice = `Edit the command in ${POLICY_FILE} as part of the change`;
  const waiting = skipped(`${what}. Once that is signed off, the commands of the change's own ${POLICY_FILE} run`);
  return {
    ...(handover?.state === "stale" ? objecting("policy_invalid", `${what}. ${advice}`) : waiting),
    halts: true,
  };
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

async function namesAnotherRunner(context: RepositoryContext): Promise<boolean> {
  const hunks = (await harnessEditsOf(context)).flatMap((edit) => edit.hunks);
  const runnersIn = (lines: string[]): string[] => lines.join("\n").match(RUNNER) ?? [];
  const before = runnersIn(hunks.flatMap(({ removed }) => removed));
  const after = runnersIn(hunks.flatMap(({ added }) => added));
  return before.some((runner) => !after.includes(runner)) && after.some((runner) => !before.includes(runner));
}
