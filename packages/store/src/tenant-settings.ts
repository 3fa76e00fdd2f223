// A tenant's settings are a run of write-once versions, and the last one counts. A change creates the next version, so
// of two changes at once one loses the race, and is made again on top of the other.
import {
  ANY_REPO,
  DEFAULT_TENANT,
  type Tenant,
  type TenantSettings,
  tenantInfoSchema,
  tenantSchema,
  validate,
} from "@veto/core";
import { z } from "zod";
import type { Store } from "./contract.ts";
import { lastNumber } from "./numbered.ts";
import { parseStored } from "./stored-json.ts";

export type TenantChanges = { [Name in keyof TenantSettings]?: TenantSettings[Name] | undefined };

const SCHEMA = "veto.tenant.v1";
const recordSchema = z.object({
  schema: z.literal(SCHEMA),
  settings: tenantInfoSchema.omit({ name: true }).partial().loose(),
});

const pathOf = (name: string, version: number): string =>
  version === 0 ? `records/tenants/${name}.json` : `records/tenants/${name}/${version}.json`;

export async function tenantNames(store: Store): Promise<string[]> {
  return [...new Set([DEFAULT_TENANT, ...(await store.records("tenants").names())])].sort();
}

export async function readTenant(store: Store, name: string): Promise<Tenant> {
  return withDefaults(name, (await readLast(store, name)).settings);
}

/** Creates the tenant if it is new. */
export async function changeTenant(store: Store, name: string, changes: TenantChanges): Promise<Tenant> {
  for (;;) {
    const last = await readLast(store, name);
    const settings = { ...last.settings, ...changes };
    const json = `${JSON.stringify({ schema: SCHEMA, settings })}\n`;
    if (await store.driver.objects.create(pathOf(name, last.nextVersion), json)) return withDefaults(name, settings);
  }
}

async function readLast(
  { driver: { objects } }: Store,
  name: string,
): Promise<{ settings: TenantChanges; nextVersion: number }> {
  validate(tenantSchema, name, "the tenant's name");
  const version = await lastNumber(objects, (number) => pathOf(name, number));
  const json = await objects.get(pathOf(name, version));
  if (!json) return { settings: {}, nextVersion: 0 };
  return { settings: parseStored(recordSchema, json, pathOf(name, version)).settings, nextVersion: version + 1 };
}

function withDefaults(name: string, settings: TenantChanges): Tenant {
  return {
    name,
    // A new team reaches no repository until the operator says which. VETO_ALLOWED_REPOS bounds every tenant.
    allowed_repos: settings.allowed_repos ?? (name === DEFAULT_TENANT ? [ANY_REPO] : []),
    trusted_branches: settings.trusted_branches ?? ["HEAD"],
    max_backlog: settings.max_backlog ?? 100_000,
    max_backlog_mb: settings.max_backlog_mb ?? 256,
    rate_per_minute: settings.rate_per_minute ?? null,
    max_slots: settings.max_slots ?? null,
    ...(settings.minimum_policy && { minimum_policy: settings.minimum_policy }),
  };
}
