import { type Assignment, repoOf } from "@veto/core";
import { type Fleet, persist } from "@veto/fleet";
import { gitCredentialsFor, watchOf } from "@veto/forge";
import type { ReviewOptions } from "@veto/review";
import { readTenant, type TenantStore } from "@veto/store";
import { whyNotToFetch, whyNotToFetchOther } from "./allowed.ts";
import type { WorkerMetrics } from "./metrics.ts";

interface Context {
  fleet: Fleet;
  metrics: WorkerMetrics;
}

/** What a review may reach from this worker: its tenant's part of the store, and the repositories that are allowed. */
export async function accessOf(
  context: Context,
  assignment: Assignment,
  signal: AbortSignal,
): Promise<ReviewOptions | { refusal: string }> {
  const { fleet } = context;
  const { tenant, task } = assignment;
  const own = fleet.settings.allowedRepos ?? [];
  const refusal = await whyNotToFetch(assignment, own);
  const place = { tenant, address: repoOf(task) ?? "" };
  if (refusal && !(await persist(fleet, signal, () => watchOf(fleet, place)))) return { refusal };
  return {
    signal,
    gitEnv: await persist(fleet, signal, () => gitCredentialsFor(fleet, place)),
    whyNotToFetch: (repo) =>
      whyNotToFetchOther(repo, task, {
        own,
        tenant: async () => (await persist(fleet, signal, () => readTenant(fleet.store(), tenant))).allowed_repos,
      }),
    ...storeAccess(context, tenant, signal),
  };
}

/** An outage of the store uses up none of a task's attempts. */
function storeAccess({ fleet, metrics }: Context, tenant: string, signal: AbortSignal) {
  const patiently = <Result>(step: (store: TenantStore) => Promise<Result>): Promise<Result> => {
    let tries = 0;
    return persist(fleet, signal, () => {
      if (++tries === 2) metrics.retries.inc({ cause: "store" });
      return step(fleet.store().tenant(tenant));
    });
  };
  return {
    blobs: {
      put: (bytes: Uint8Array) => patiently(({ blobs }) => blobs.put(bytes)),
      get: (digest: string) => patiently(({ blobs }) => blobs.get(digest)),
    },
    putHidden: (bytes: Uint8Array) => patiently(({ hiddenBlobs }) => hiddenBlobs.put(bytes)),
    signoffs: {
      find: (scope: string, items: readonly string[]) => patiently(({ signoffs }) => signoffs.find(scope, items)),
    },
    secrets: (repo: string, names: readonly string[]) => patiently(({ secrets }) => secrets.read(repo, names)),
    knownFlakes: (repo: string) => patiently(({ flaky }) => flaky.names(repo)),
  };
}
