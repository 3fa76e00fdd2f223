import { type Scope, type TokenInfo, tokenRequestSchema, validate } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { examples, jsonOption } from "../../options.ts";
import { plain } from "../../terminal.ts";
import { connect } from "../fleet.ts";
import { note, printJson, printLines, table } from "../output/lines.ts";

interface TokenFlags {
  tenant?: string;
  expires?: string;
  json?: boolean;
}

const HOURS: Record<string, number> = { h: 1, d: 24, w: 7 * 24 };

const SCOPES = `
Scopes:
  read     see the tenant's reviews, logs and series
  submit   queue and cancel tasks
  review   supply a reviewer's reply
  policy   supply a policy, a reproducer, a bundle or an untrusted base; change flaky tests; read held-out logs
  signoff  sign off the items of others' reviews, and withdraw sign-offs
  admin    all of these, and manage the tenant's tokens`;

export function tokenCommand(command: Command, io: Io): void {
  command
    .command("create")
    .description("make a token, and print it this once")
    .argument("<name>", "who holds it; manifests give it as the submitter")
    .requiredOption("--scope <scopes...>", "what it may do", (typed, earlier: string[] = []) => [
      ...earlier,
      ...typed.split(","),
    ])
    .option("--tenant <name>", "whose it is (default: your own tenant)")
    .option("--expires <when>", "after a time such as 12h, 30d or 2w, or on a date as YYYY-MM-DD (default: never)")
    .addOption(jsonOption())
    .addHelpText("after", SCOPES)
    .addHelpText("after", examples("veto token create coding-agent --tenant web --scope read,submit --expires 30d"))
    .action((name, flags) => createToken(name, flags, io));

  command
    .command("list")
    .description("list tokens, without their secrets")
    .option("--tenant <name>", "only this tenant's")
    .addOption(jsonOption())
    .action((flags) => listTokens(flags, io));

  command
    .command("revoke")
    .description("revoke a token permanently")
    .argument("<id>", "from `veto token list`")
    .addOption(jsonOption())
    .action(async (id: string, flags: TokenFlags) => {
      print([await (await connect(io)).revokeToken(id)], flags, io);
    });
}

/** Only the secret goes to stdout, so that `$(veto token create …)` is the token. */
async function createToken(name: string, flags: TokenFlags & { scope: Scope[] }, io: Io): Promise<void> {
  const expires_at = flags.expires === undefined ? undefined : toTime(flags.expires);
  const request = validate(
    tokenRequestSchema,
    { name, tenant: flags.tenant, scopes: flags.scope, expires_at },
    "token",
  );
  const made = await (await connect(io)).createToken(request);
  if (flags.json) printJson(io, made);
  else printLines(io, [plain(made.token)]);
  const until = made.expires_at ? ` until ${made.expires_at}` : "";
  note(
    io,
    `Token ${made.id} of tenant ${made.tenant} may ${made.scopes.join(", ")}${until}. It cannot be shown again.`,
  );
}

function toTime(typed: string): string {
  const [, count, unit = ""] = /^(\d{1,4}) ?([hdw])$/.exec(typed.trim().toLowerCase()) ?? [];
  const hours = HOURS[unit];
  return hours ? new Date(Date.now() + Number(count) * hours * 3_600_000).toISOString() : typed;
}

async function listTokens(flags: TokenFlags, io: Io): Promise<void> {
  const tokens = await (await connect(io)).tokens();
  const shown = tokens.filter(({ tenant }) => flags.tenant === undefined || tenant === flags.tenant);
  if (shown.length === 0) note(io, "The operator's token is the only one. `veto token create` makes one.");
  else print(shown, flags, io);
}

function print(tokens: TokenInfo[], { json }: TokenFlags, io: Io): void {
  if (json) {
    for (const token of tokens) printJson(io, token);
    return;
  }
  const rows = tokens.map((token) => [
    token.id,
    token.name,
    token.tenant,
    token.scopes.join(","),
    token.created_at.slice(0, 10),
    describeStatus(token),
  ]);
  printLines(io, table([["ID", "NAME", "TENANT", "SCOPES", "CREATED", "STATUS"], ...rows]));
}

function describeStatus({ revoked_at, expires_at }: TokenInfo): string {
  if (revoked_at) return `revoked ${revoked_at.slice(0, 10)}`;
  if (!expires_at) return "active";
  return `${Date.parse(expires_at) <= Date.now() ? "expired" : "active until"} ${expires_at.slice(0, 10)}`;
}
