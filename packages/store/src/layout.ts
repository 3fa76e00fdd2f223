// Where everything lies, in a folder and in a bucket alike. Later releases must go on reading these paths.
import { hash } from "node:crypto";
import { InputError, tenantSchema } from "@veto/core";

export const FORMAT_FILE = "format.json";
/** A random id, by which Redis tells its store from others. A copy has the same. */
export const IDENTITY_FILE = "records/fleet/identity.json";
export const TEMPORARY = "tmp";
export const KEYS = "keys";
export const CURRENT_KEY = "current-key";
export const TENANTS = "tenants";
export const RECORD_NAME = /^[\w-]{1,200}$/;

/** Free text, as a name that is safe in any path. */
export function hashed(text: string): string {
  return hash("sha256", text);
}

export type TenantPaths = ReturnType<typeof pathsOf>;

export function pathsOf(tenant: string) {
  if (!tenantSchema.safeParse(tenant).success) throw new InputError(`${JSON.stringify(tenant)} is no tenant's name`);
  const root = `${TENANTS}/${tenant}`;
  return {
    manifests: `${root}/manifests`,
    blobs: `${root}/blobs`,
    hiddenBlobs: `${root}/hidden-blobs`,
    signoffs: `${root}/signoffs`,
    audit: `${root}/audit`,
    flaky: `${root}/flaky`,
    secrets: `${root}/secrets`,
    series: `${root}/series`,
    attempt: (series: string, number: number) => `${root}/series/${hashed(series)}-${number}.json`,
  };
}
