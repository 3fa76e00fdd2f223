import {
  type Cache,
  type Environments,
  type Repository,
  type RepositoryRequest,
  readOverlay,
  Workspace,
  type WorkspaceOptions,
  withRepository,
} from "@veto/workspace";
import { Controls } from "./blame/controls.ts";
import { Runs } from "./blame/runs.ts";
import { asCallerError } from "./caller-error.ts";
import type { RepositoryContext, SandboxContext } from "./checks/check.ts";
import type { Review } from "./options.ts";
import type { Progress } from "./progress.ts";
import { Narrower } from "./reuse/narrow.ts";
import { Reuse } from "./reuse/reuse.ts";
import { Runners } from "./shards/runners.ts";
import { mayBeTestFile } from "./steps/test-files.ts";

/** What all reviews in one process share. */
export interface Caches {
  cache: Cache;
  environments: Environments;
}

export function requestFor({ assignment, options, caller }: Review, repo: string): RepositoryRequest {
  return { tenant: assignment.tenant, repo, env: { ...options.env, ...caller.gitEnv }, signal: caller.signal };
}

/** Gives `work` what the checks need in order to run commands. */
export async function withSandbox<Result>(
  review: Progress,
  context: RepositoryContext & Pick<SandboxContext, "handover">,
  repository: Repository,
  caches: Caches,
  work: (context: SandboxContext) => Promise<Result>,
): Promise<Result> {
  const options = await prepareWorkspace(review, context, repository, caches);
  const ownRules = context.handover?.state === "signed" ? context.handover.ownRules : undefined;
  const start = (base: Workspace, head: Workspace): Promise<Result> => {
    const rules = ownRules ?? context.rules;
    const narrower = new Narrower({ base, head }, context.change, (step, path) => mayBeTestFile(context, step, path));
    const reuse = new Reuse(review, { base, head }, narrower, (step) => {
      review.run.reused = [...new Set([...(review.run.reused ?? []), step])];
      review.run.commands ??= [];
      review.run.sandbox = options.driver.kind;
    });
    const runs = new Runs({ base, head }, reuse, context.change.base !== undefined);
    return work({
      ...context,
      rules,
      runs,
      workspace: head,
      controls: new Controls(runs),
      runners: new Runners(review, rules, runs),
      overlayFrom: (repo, ref, isWanted) => readOverlay(caches.cache, requestFor(review, repo), ref, isWanted),
    });
  };
  return Workspace.with(options, (base) =>
    ownRules ? Workspace.with({ ...options, rules: ownRules }, (head) => start(base, head)) : start(base, base),
  );
}

async function prepareWorkspace(
  review: Progress,
  { rules, change: { base, head } }: RepositoryContext,
  repository: Repository,
  { cache, environments }: Caches,
): Promise<WorkspaceOptions> {
  const { run, options, caller } = review;
  const shared = { repository, rules, base, head, signal: caller.signal, onCache: options.onCache };
  const { driver, services, record } = await environments.prepare({ ...shared, driver: await options.sandbox() });
  Object.assign(run, record);
  return {
    ...shared,
    driver,
    services,
    others: {
      open: (repo, work) => withRepository(cache, requestFor(review, repo), work),
      whyNotToFetch: async (repo) => caller.whyNotToFetch?.(repo).catch(asCallerError),
      env: options.env,
    },
    onServiceLog: (step, service, side, log) =>
      review.attach(`${side === "base" ? "base_" : ""}${step}_${service}_log`, log),
    onOutput: caller.onOutput,
    onHosts: (hosts) => review.noteHosts(hosts),
    onCommand(step, side) {
      review.startCommand(step, side);
      return (ended) => {
        Object.assign(run, { sandbox: driver.kind, limits: driver.enforcement });
        review.noteCommand(step, side, ended);
      };
    },
  };
}
