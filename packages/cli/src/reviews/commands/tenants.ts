import { ANY_REPO, type Tenant, tenantSchema, tenantSettingsSchema, validate } from "@veto/core";
import type { Io } from "../../io.ts";
import { connect } from "../fleet.ts";
import { hanging, printJson, printLines } from "../output/lines.ts";
import { absoluteRepo } from "../tasks/files.ts";

interface TenantFlags {
  allowRepo?: string[];
  trustBranch?: string[];
  maxBacklogMb?: number;
  maxBacklog?: number;
  ratePerMinute?: number | "none";
  json?: boolean;
}

export async function setTenant(name: string, flags: TenantFlags, io: Io): Promise<number> {
  const given = (values: string[] | undefined): string[] | undefined => values?.filter((value) => value !== "");
  const settings = {
    allowed_repos: given(flags.allowRepo)?.map((repo) => (repo === ANY_REPO ? repo : absoluteRepo(repo, io.cwd))),
    trusted_branches: given(flags.trustBranch),
    max_backlog: flags.maxBacklog,
    max_backlog_mb: flags.maxBacklogMb,
    rate_per_minute: flags.ratePerMinute === "none" ? null : flags.ratePerMinute,
  };
  validate(tenantSchema, name, "the tenant's name");
  const checked = validate(tenantSettingsSchema.partial(), settings, "tenant");
  print(await (await connect(io)).setTenant(name, checked), flags, io);
  return 0;
}

export async function listTenants(flags: TenantFlags, io: Io): Promise<number> {
  for (const tenant of await (await connect(io)).tenants()) print(tenant, flags, io);
  return 0;
}

function print(tenant: Tenant, { json }: TenantFlags, io: Io): void {
  if (json) {
    printJson(io, tenant);
    return;
  }
  printLines(io, [
    tenant.name,
    hanging("  Allowed repositories  ", tenant.allowed_repos.join("\n") || "none"),
    hanging("  Trusted branches      ", tenant.trusted_branches.join("\n") || "none"),
    `  Backlog               at most ${tenant.max_backlog} tasks, and ${tenant.max_backlog_mb} MB`,
    `  Rate                  ${tenant.rate_per_minute === null ? "no limit" : `${tenant.rate_per_minute} a minute`}`,
  ]);
}
