import {
  ANY_REPO,
  LIMITS,
  parsePolicyFile,
  type Tenant,
  tenantSchema,
  tenantSettingsSchema,
  validate,
} from "@veto/core";
import type { Command } from "commander";
import { readInput } from "../../input.ts";
import type { Io } from "../../io.ts";
import { examples, jsonOption, repeated, wholeNumber } from "../../options.ts";
import { connect } from "../fleet.ts";
import { hanging, printJson, printLines } from "../output/lines.ts";
import { absoluteRepo } from "../tasks/files.ts";

interface TenantFlags {
  allowRepo?: string[];
  trustBranch?: string[];
  maxBacklogMb?: number;
  maxBacklog?: number;
  ratePerMinute?: number | "none";
  maxSlots?: number | "none";
  policy?: string | false;
  json?: boolean;
}

export function tenantCommand(command: Command, io: Io): void {
  command
    .command("set")
    .description("make a tenant, or change the settings that are given")
    .argument("<name>")
    .option("--allow-repo <prefix>", "repeatable; together they replace the list, and '' empties it", repeated)
    .option("--trust-branch <branch>", "repeatable, like --allow-repo; HEAD is the default branch", repeated)
    .option("--max-backlog <count>", "the most tasks in flight", wholeNumber)
    .option("--max-backlog-mb <size>", "the most megabytes of tasks in flight", wholeNumber)
    .option("--rate-per-minute <count>", "the most tasks accepted in a minute, or none", numberOrNone)
    .option("--max-slots <count>", "the most reviews that run commands at once, or none", numberOrNone)
    .option("--policy <file>", "a minimum, in the form of .veto.yml, that no repository or task can lower")
    .option("--no-policy", "remove the minimum")
    .addOption(jsonOption())
    .addHelpText("after", examples("veto tenant set web --allow-repo https://example.com/web --max-backlog 500"))
    .action((name, flags) => setTenant(name, flags, io));

  command
    .command("list")
    .description("list tenants with their settings")
    .addOption(jsonOption())
    .action(async (flags: TenantFlags) => {
      for (const tenant of await (await connect(io)).tenants()) print(tenant, flags, io);
    });
}

function numberOrNone(typed: string): number | "none" {
  return typed.toLowerCase() === "none" ? "none" : wholeNumber(typed);
}

async function setTenant(name: string, flags: TenantFlags, io: Io): Promise<void> {
  const given = (values: string[] | undefined): string[] | undefined => values?.filter((value) => value !== "");
  const settings = {
    allowed_repos: given(flags.allowRepo)?.map((repo) => (repo === ANY_REPO ? repo : absoluteRepo(repo, io.cwd))),
    trusted_branches: given(flags.trustBranch),
    max_backlog: flags.maxBacklog,
    max_backlog_mb: flags.maxBacklogMb,
    rate_per_minute: flags.ratePerMinute === "none" ? null : flags.ratePerMinute,
    max_slots: flags.maxSlots === "none" ? null : flags.maxSlots,
    minimum_policy: await readMinimum(flags.policy, io),
  };
  validate(tenantSchema, name, "the tenant's name");
  const checked = validate(tenantSettingsSchema.partial(), settings, "tenant");
  print(await (await connect(io)).setTenant(name, checked), flags, io);
}

async function readMinimum(file: TenantFlags["policy"], io: Io): Promise<Tenant["minimum_policy"]> {
  if (file === undefined) return undefined;
  return file === false ? null : parsePolicyFile(await readInput(file, io, LIMITS.policyBytes), file);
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
    `  Slots                 ${tenant.max_slots ? `at most ${tenant.max_slots}` : "no limit"}`,
    hanging("  Minimum policy        ", tenant.minimum_policy ? JSON.stringify(tenant.minimum_policy) : "none"),
  ]);
}
