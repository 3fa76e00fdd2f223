import {
  type BaseRuns,
  type Cache,
  type Environments,
  type Repository,
  type RepositoryRequest,
  readOverlay,
  Workspace,
  type WorkspaceOptions,
  withRepository,
} from "@veto/workspace";
import type { RepositoryContext, SandboxContext } from "./checks/check.ts";
import { asCallerError, type Progress } from "./progress.ts";
import { Runners } from "./shards/runners.ts";
import { sharedControlsOf } from "./shared-controls.ts";

/** What all reviews in one process share. */
export interface Caches {
  cache: Cache;
  baseRuns: BaseRuns;
  environments: Environments;
}

export function requestFor({ assignment, options, caller }: Progress, repo: string): RepositoryRequest {
  return { tenant: assignment.tenant, repo, env: { ...options.env, ...caller.gitEnv }, signal: caller.signal };
}

/** Gives `work` what the checks need in order to run commands. */
export async function withSandbox<Result>(
  context: RepositoryContext,
  repository: Repository,
  { cache, baseRuns, environments }: Caches,
  work: (context: SandboxContext) => Promise<Result>,
): Promise<Result> {
  const { review, rules } = context;
  const { run, options, caller } = review;
  const { base, head } = context.change;
  const shared = { repository, rules, base, head, baseRuns, signal: caller.signal, onCache: options.onCache };
  const { driver, services, record } = await environments.prepare({ ...shared, driver: await options.sandbox() });
  Object.assign(run, record);
  const workspaceOptions: WorkspaceOptions = {
    ...{ ...shared, driver, services },
    sharedControls: sharedControlsOf(review),
    others: {
      open: (repo, work) => withRepository(cache, requestFor(review, repo), work),
      whyNotToFetch: async (repo) => caller.whyNotToFetch?.(repo).catch(asCallerError),
      env: options.env,
    },
    onServiceLog: (step, service, side, log) =>
      review.attach(`${side === "base" ? "base_" : ""}${step}_${service}_log`, log),
    onOutput: caller.onOutput,
    onCommand(step, side) {
      review.startCommand(step, side);
      return (ended) => {
        Object.assign(run, { sandbox: driver.kind, limits: driver.enforcement });
        review.noteCommand(step, side, ended);
      };
    },
  };
  return Workspace.with(workspaceOptions, (workspace) =>
    work({
      ...context,
      workspace,
      runners: new Runners(review, rules, workspace),
      overlayFrom: (repo, ref, isWanted) => readOverlay(cache, requestFor(review, repo), ref, isWanted),
      judged: new Map(),
    }),
  );
}
