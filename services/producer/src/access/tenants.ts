import { DEFAULT_TENANT, type Tenant, type TenantSettings, tenantSettingsSchema } from "@veto/core";
import type { Fleet } from "@veto/fleet";
import { defaultAllowedRepos, type Records, TENANT_RECORDS } from "@veto/store";
import { z } from "zod";
import { Cached } from "./cached.ts";

export const tenantChangesSchema = tenantSettingsSchema.partial();
type TenantChanges = z.infer<typeof tenantChangesSchema>;

const recordSchema = z.object({ schema: z.literal("veto.tenant.v1"), settings: tenantChangesSchema.strip() });

function defaultsOf(name: string): TenantSettings {
  return {
    allowed_repos: defaultAllowedRepos(name),
    trusted_branches: ["HEAD"],
    max_backlog: 100_000,
    max_backlog_mb: 256,
    rate_per_minute: null,
    max_slots: null,
  };
}

export class Tenants {
  readonly #fleet: Fleet;
  readonly #cache = new Cached((name) => this.#read(name));

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
  }

  async get(name: string): Promise<Tenant> {
    return { name, ...defaultsOf(name), ...(await this.#cache.get(name)) };
  }

  async names(): Promise<string[]> {
    return [...new Set([DEFAULT_TENANT, ...(await this.#records().names())])].sort();
  }

  /** Creates the tenant if it is new. */
  async change(name: string, changes: TenantChanges): Promise<Tenant> {
    const settings = { ...(await this.#read(name)), ...changes };
    await this.#records().put(name, { schema: "veto.tenant.v1", settings });
    this.#cache.forget(name);
    return this.get(name);
  }

  #records(): Records {
    return this.#fleet.store().records(TENANT_RECORDS);
  }

  async #read(name: string): Promise<TenantChanges> {
    return recordSchema.optional().parse(await this.#records().get(name))?.settings ?? {};
  }
}
