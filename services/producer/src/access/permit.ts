import { isAbsolute } from "node:path";
import {
  type Caller,
  type FindingTask,
  InputError,
  isPath,
  isRepoAllowed,
  localPathOf,
  repoOf,
  type Scope,
  type Task,
  type Tenant,
} from "@veto/core";
import type { Fleet } from "@veto/fleet";
import { watchOf } from "@veto/forge";
import { Refusal } from "../problem.ts";
import type { Identity } from "./tokens.ts";

export function requireScope(caller: Caller, scope: Scope, needer: string): void {
  if (!caller.scopes.includes(scope)) throw new Refusal(403, `${needer} needs a token with the scope "${scope}"`);
}

/** For what is in the caller's tenant. A person reads nothing that belongs to no repository. */
export async function mayRead(caller: Identity, repo: string | undefined): Promise<boolean> {
  return !caller.mayRead || (repo !== undefined && caller.mayRead(repo));
}

/** Those of `all` that the caller may read. */
export async function readable<Item>(
  caller: Identity,
  all: Item[],
  repoIn: (item: Item) => string | undefined,
): Promise<Item[]> {
  const shown: Item[] = [];
  for (const item of all) if (await mayRead(caller, repoIn(item))) shown.push(item);
  return shown;
}

type Need = "open" | [scope: Scope, what: string];
type FieldOf<Union> = Union extends unknown ? keyof Union : never;

/** What each field needs besides `submit`. A new field does not compile until it is listed, and is refused if it is not. */
const NEEDS: Record<FieldOf<Task> | `finding.${keyof FindingTask["finding"]}`, Need> = {
  ...open("kind", "id", "repo", "base", "head", "patch", "integrates", "series", "supersede", "priority", "labels"),
  ...open("sequence", "follows", "refs", "whole"),
  ...open("finding", "finding.title", "finding.confidence", "finding.symptom", "finding.evidence"),
  // It reaches no more sign-offs than `series` does.
  ...open("signoffs"),
  review: ["review", "a reviewer's reply"],
  policy: ["policy", "a policy or a command"],
  commands: ["policy", "a policy or a command"],
  after: ["policy", "after, which alters the base,"],
  policy_from: ["policy", "policy_from"],
  propose_policy: ["policy", "propose_policy"],
  merge: ["policy", "merge: false"],
  "finding.reproduce": ["policy", "a reproducer"],
  bundle: ["policy", "a bundle, which brings its own evaluator plan,"],
};

function open<const Field extends string>(...fields: Field[]): Record<Field, Need> {
  return Object.fromEntries(fields.map((field) => [field, "open"])) as Record<Field, Need>;
}

/** Refuses a task by which a submitter would approve itself or choose its own rules. */
export function requireScopesFor(task: Task, caller: Caller, what: string): void {
  const nested = task.kind === "finding" ? Object.keys(task.finding).map((field) => `finding.${field}`) : [];
  for (const field of [...Object.keys(task), ...nested]) {
    const need: Need | undefined = Reflect.get(NEEDS, field);
    // Asking for the merge only makes a review stricter.
    if (need === "open" || (field === "merge" && "merge" in task && task.merge)) continue;
    if (!need) throw new Refusal(403, `${what}: no scope allows the field ${field}`);
    requireScope(caller, need[0], `${what}: ${need[1]}`);
  }
}

/** A repository that is watched on one of the tenant's forges is allowed whatever the lists say. */
export async function requireAllowedRepo(task: Task, tenant: Tenant, fleet: Fleet, what: string): Promise<void> {
  const repo = repoOf(task);
  if (repo === undefined) return;
  const refuse = async (why: string): Promise<void> => {
    if (await watchOf(fleet, { tenant: tenant.name, address: repo })) return;
    throw new InputError(`${what}: repo: ${JSON.stringify(repo)} ${why}`);
  };
  if (isPath(repo) && !isAbsolute(repo)) await refuse("is a relative path, which means nothing to a worker");
  if (!isRepoAllowed(repo, tenant.allowed_repos))
    await refuse(`is not among the allowed repositories of the tenant ${tenant.name}`);
  if (!isRepoAllowed(repo, fleet.settings.allowedRepos ?? [])) await refuse("is outside VETO_ALLOWED_REPOS");
}

/** The tenant's prefixes that a local repository matches by name, for the worker to hold its real path against. */
export function localPrefixesFor(task: Task, { allowed_repos }: Tenant): string[] | undefined {
  const repo = repoOf(task);
  if (repo === undefined || localPathOf(repo) === undefined) return undefined;
  return allowed_repos.filter((prefix) => isRepoAllowed(repo, [prefix]));
}
