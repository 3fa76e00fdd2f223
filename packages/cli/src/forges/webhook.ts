import { InputError, validate, type WebhookInfo, webhookRequestSchema } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../io.ts";
import { examples, jsonOption } from "../options.ts";
import { connect } from "../reviews/fleet.ts";
import { note, printJson, printLines, table } from "../reviews/output/lines.ts";
import { plain } from "../terminal.ts";

interface WebhookFlags {
  tenant?: string;
  audit?: boolean;
  json?: boolean;
}

export function webhookCommand(command: Command, io: Io): void {
  command
    .command("add")
    .description("send an event for each finished review to an address, and print the signing secret this once")
    .argument("<url>", "it must be within VETO_ALLOWED_WEBHOOKS")
    .option("--tenant <name>", "whose events it gets (default: your own tenant)")
    .option("--audit", "send the entries of the audit trail, in place of reviews")
    .addOption(jsonOption())
    .addHelpText("after", examples("veto webhook add https://ci.example.com/veto > webhook.secret"))
    .action((url, flags) => add(url, flags, io));

  command
    .command("list")
    .description("list webhooks, without their secrets")
    .addOption(jsonOption())
    .action(async (flags) => print(await (await connect(io)).webhooks.list(), flags, io));

  command
    .command("remove")
    .description("stop sending events to an address")
    .argument("<webhook>", "its id or its address, from `veto webhook list`")
    .addOption(jsonOption())
    .action((webhook, flags) => remove(webhook.trim(), flags, io));
}

/** Only the secret goes to stdout, so that `$(veto webhook add …)` is the secret. */
async function add(url: string, { tenant, audit, json }: WebhookFlags, io: Io): Promise<void> {
  const request = validate(
    webhookRequestSchema,
    { url: url.trim(), tenant, events: audit ? "audit" : undefined },
    "webhook",
  );
  const made = await (await connect(io)).webhooks.add(request);
  if (json) printJson(io, made);
  else printLines(io, [plain(made.secret)]);
  note(io, `Webhook ${made.id} gets the events of tenant ${made.tenant}. Its secret cannot be shown again.`);
}

async function remove(typed: string, flags: WebhookFlags, io: Io): Promise<void> {
  const { webhooks } = await connect(io);
  const [found, ...others] = (await webhooks.list()).filter(({ id, url }) => typed === id || typed === url);
  if (!found) throw new InputError("there is no such webhook; `veto webhook list` shows them");
  if (others.length > 0) throw new InputError("several webhooks have that address; give the id of one");
  print([await webhooks.remove(found.id)], flags, io);
}

function print(webhooks: WebhookInfo[], { json }: WebhookFlags, io: Io): void {
  const rows = webhooks.map(({ id, tenant, events = "reviews", created_at, disabled_at, url }) => [
    id,
    tenant,
    disabled_at ? "none (410)" : events,
    created_at.slice(0, 10),
    url,
  ]);
  if (json) for (const webhook of webhooks) printJson(io, webhook);
  else if (rows.length === 0) note(io, "There is no webhook. `veto webhook add URL` adds one.");
  else printLines(io, table([["ID", "TENANT", "EVENTS", "CREATED", "URL"], ...rows]));
}
