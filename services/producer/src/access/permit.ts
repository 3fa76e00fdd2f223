import { isAbsolute } from "node:path";
import {
  type Caller,
  InputError,
  isPath,
  isRepoAllowed,
  localPathOf,
  repoOf,
  type Scope,
  type Task,
  type Tenant,
} from "@veto/core";
import { Refusal } from "../problem.ts";

export function requireScope(caller: Caller, scope: Scope, needer: string): void {
  if (!caller.scopes.includes(scope)) throw new Refusal(403, `${needer} needs a token with the scope "${scope}"`);
}

/** Refuses a task by which a submitter would approve itself or choose its own rules. */
export function requireScopesFor(task: Task, caller: Caller, what: string): void {
  if (task.review !== undefined) requireScope(caller, "review", `${what}: a reviewer's reply`);
  if (task.policy || task.commands) requireScope(caller, "policy", `${what}: a policy or a command`);
  if (task.kind === "finding" && task.finding.reproduce) requireScope(caller, "policy", `${what}: a reproducer`);
  if (task.kind === "bundle") requireScope(caller, "policy", `${what}: a bundle, which brings its own evaluator plan,`);
}

export function requireAllowedRepo(task: Task, tenant: Tenant, fleetPrefixes: string[], what: string): void {
  const repo = repoOf(task);
  if (repo === undefined) return;
  const refuse = (why: string): never => {
    throw new InputError(`${what}: repo: ${JSON.stringify(repo)} ${why}`);
  };
  if (isPath(repo) && !isAbsolute(repo)) refuse("is a relative path, which means nothing to a worker");
  if (!isRepoAllowed(repo, tenant.allowed_repos))
    refuse(`is not among the allowed repositories of the tenant ${tenant.name}`);
  if (!isRepoAllowed(repo, fleetPrefixes)) refuse("is outside VETO_ALLOWED_REPOS");
}

/** The tenant's prefixes that a local repository matches by name, for the worker to hold its real path against. */
export function localPrefixesFor(task: Task, { allowed_repos }: Tenant): string[] | undefined {
  const repo = repoOf(task);
  if (repo === undefined || localPathOf(repo) === undefined) return undefined;
  return allowed_repos.filter((prefix) => isRepoAllowed(repo, [prefix]));
}
