import type { Command } from "commander";
import type { Context } from "../../io.ts";
import { examples, jsonOption, repeated, wholeNumber } from "./options.ts";

const SCOPES = `
Scopes:
  read    see the tenant's reviews, logs and series
  submit  queue and cancel tasks
  review  supply a reviewer's reply
  policy  supply a policy, a reproducer, a bundle, or a base that is not on a trusted branch
  admin   all of these, and manage the tenant's tokens`;

export function defineTeams(program: Command, context: Context): void {
  defineTokens(program.command("token").description("create, list and revoke tokens"), context);
  defineTenants(program.command("tenant").description("set and list the teams that share the fleet"), context);
}

function defineTokens(token: Command, { io, run }: Context): void {
  token
    .command("create")
    .description("make a token, and print it this once")
    .argument("<name>", "who holds it; manifests give it as the submitter")
    .requiredOption("--scope <scopes...>", "what it may do", (typed, earlier: string[] = []) => [
      ...earlier,
      ...typed.split(","),
    ])
    .option("--tenant <name>", "whose it is (default: your own tenant)")
    .addOption(jsonOption())
    .addHelpText("after", SCOPES)
    .addHelpText("after", examples("veto token create coding-agent --tenant web --scope read,submit"))
    .action((name, flags) => run(async () => (await import("../commands/tokens.ts")).createToken(name, flags, io)));

  token
    .command("list")
    .description("list tokens, without their secrets")
    .option("--tenant <name>", "only this tenant's")
    .addOption(jsonOption())
    .action((flags) => run(async () => (await import("../commands/tokens.ts")).listTokens(flags, io)));

  token
    .command("revoke")
    .description("end a token for good")
    .argument("<id>", "from `veto token list`")
    .addOption(jsonOption())
    .action((id, flags) => run(async () => (await import("../commands/tokens.ts")).revokeToken(id, flags, io)));
}

function defineTenants(tenant: Command, { io, run }: Context): void {
  tenant
    .command("set")
    .description("make a tenant, or change the settings that are given")
    .argument("<name>")
    .option("--allow-repo <prefix>", "repeatable; together they replace the list, and '' empties it", repeated)
    .option("--trust-branch <branch>", "likewise; HEAD is the default branch", repeated)
    .option("--max-backlog <count>", "the most tasks in flight", wholeNumber)
    .option("--max-backlog-mb <size>", "the most megabytes of tasks in flight", wholeNumber)
    .option("--rate-per-minute <count>", "the most tasks accepted in a minute, or none", (typed) =>
      typed.toLowerCase() === "none" ? "none" : wholeNumber(typed),
    )
    .addOption(jsonOption())
    .addHelpText("after", examples("veto tenant set web --allow-repo https://example.com/web --max-backlog 500"))
    .action((name, flags) => run(async () => (await import("../commands/tenants.ts")).setTenant(name, flags, io)));

  tenant
    .command("list")
    .description("list tenants with their settings")
    .addOption(jsonOption())
    .action((flags) => run(async () => (await import("../commands/tenants.ts")).listTenants(flags, io)));
}
