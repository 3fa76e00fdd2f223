import { ANY_REPO, DEFAULT_TENANT } from "@veto/core";
import { z } from "zod";
import type { Store } from "./contract.ts";

export const TENANT_RECORDS = "tenants";

const recordSchema = z.object({ settings: z.object({ allowed_repos: z.array(z.string()).optional() }) }).optional();

/** A new team reaches no repository until the operator says which. VETO_ALLOWED_REPOS bounds every tenant. */
export function defaultAllowedRepos(tenant: string): string[] {
  return tenant === DEFAULT_TENANT ? [ANY_REPO] : [];
}

export async function allowedReposOf(store: Store, tenant: string): Promise<string[]> {
  const record = recordSchema.parse(await store.records(TENANT_RECORDS).get(tenant));
  return record?.settings.allowed_repos ?? defaultAllowedRepos(tenant);
}
