import { createHash } from "node:crypto";
import { join } from "node:path";

/** A release that lays the caches out differently takes a new name, and trimming removes the old one's entries. */
export const FORMAT = "v1";

/** An entry with a lease this fresh is in use. Its holder renews the lease many times within that. */
export const LEASE_MS = 60_000;
export const LEASE_PREFIX = "lease-";

/** Entries that no review can find: those being made, and those being deleted. */
export const DRAFTS = "drafts";
export const LOCKS = "locks";

/** Stands in a repository's place, for what all of a tenant's repositories share. */
export const SHARED = "0".repeat(32);

/** FORMAT/TENANT/REPOSITORY, which holds KIND/NAME for each entry. */
export function scopeFolder(cacheFolder: string, tenant: string, repo: string): string {
  const repository = createHash("sha256").update(repo.replace(/\/+$/, "")).digest("hex").slice(0, 32);
  return join(cacheFolder, FORMAT, encodeURIComponent(tenant).replaceAll(".", "%2E"), repository);
}
