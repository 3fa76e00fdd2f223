import type { Tenant } from "@veto/core";
import type { Fleet } from "@veto/fleet";
import { changeTenant, readTenant, type TenantChanges, tenantNames } from "@veto/store";
import { Cached } from "./cached.ts";

export class Tenants {
  readonly #fleet: Fleet;
  readonly #cache: Cached<Tenant>;

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#cache = new Cached(async (name) => readTenant(fleet.store(), name));
  }

  get(name: string): Promise<Tenant> {
    return this.#cache.get(name);
  }

  names(): Promise<string[]> {
    return tenantNames(this.#fleet.store());
  }

  /** Creates the tenant if it is new. */
  async change(name: string, changes: TenantChanges): Promise<Tenant> {
    const tenant = await changeTenant(this.#fleet.store(), name, changes);
    this.#cache.forget(name);
    return tenant;
  }
}
