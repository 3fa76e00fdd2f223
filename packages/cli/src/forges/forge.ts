import { FORGE_KINDS, type ForgeInfo, type ForgeKind, forgeRequestSchema, InputError, validate } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../io.ts";
import { choiceOption, examples, jsonOption, wholeNumber, withAddress } from "../options.ts";
import { connect } from "../reviews/fleet.ts";
import { note, printJson, printLines, table } from "../reviews/output/lines.ts";
import { readText } from "../reviews/tasks/files.ts";
import { summarize } from "./shadow.ts";
import { bareName, check, watch } from "./watch.ts";

interface AddFlags {
  kind: ForgeKind;
  url: string;
  tokenFile?: string;
  fetchTokenFile?: string;
  appId?: number;
  keyFile?: string;
  reviewer?: string;
  bot?: string[];
  oauthClientId?: string;
  oauthSecretFile?: string;
  tenant?: string;
  json?: boolean;
}
type JsonFlag = Pick<AddFlags, "json">;

const SECRET_FILE_BYTES = 16_384;

export function forgeCommand(command: Command, io: Io): void {
  command.addHelpText(
    "after",
    examples(
      "veto forge add work --kind gitea --url https://git.example.com --token-file bot.token",
      "veto forge watch work 'web/*' --shadow",
      "veto forge watch work web/shop --protect",
    ),
  );
  command
    .command("add")
    .description("connect a forge, or replace its credentials")
    .argument("<name>", "a name of your choice for the forge")
    .addOption(choiceOption("--kind <kind>", "which forge it is", FORGE_KINDS).makeOptionMandatory())
    .requiredOption("--url <url>", "its address, such as https://github.com")
    .option("--token-file <file>", "the token of the account that comments and merges; - is stdin")
    .option("--fetch-token-file <file>", "a token that can only read, for the workers")
    .option("--app-id <id>", "a GitHub App's id, in place of --token-file", wholeNumber)
    .option("--key-file <file>", "that App's private key")
    .option("--reviewer <account>", "the account whose review of a pull request counts as the reviewer's reply")
    .option("--bot <account...>", "accounts that never sign off, besides those that the forge knows as bots")
    .option("--oauth-client-id <id>", "the OAuth application through which people sign in to the page")
    .option("--oauth-secret-file <file>", "that application's secret")
    .option("--tenant <name>", "the tenant that owns the reviews (default: default)")
    .addOption(jsonOption())
    .action((name, flags) => add(name, flags, io));

  command
    .command("watch")
    .description("review a repository's pull requests from now on, and check that nothing gets round Veto")
    .argument("<name>", "the forge")
    .argument("<repository>", "OWNER/REPO, or OWNER/* for all of them, later ones too")
    .option("--shadow", "review, and write no status or comment")
    .option("--protect", "set the default branch's rule so that changes land only through Veto")
    .option("--no-webhook", "poll the forge, and install no webhook")
    .addOption(jsonOption())
    .action((name, repository, flags) => watch(name, bareName(repository), flags, io));

  command
    .command("check")
    .description("say what in the forge's settings lets a change round Veto; exits with 1 if anything does")
    .argument("<name>", "the forge")
    .argument("[repository]", "OWNER/REPO or OWNER/* (default: all that are watched)")
    .addOption(jsonOption())
    .action((name, repository, flags) => check(name, repository && bareName(repository), flags, io));

  command
    .command("summary")
    .description("say what Veto would have answered to the pull requests that it reviewed in shadow")
    .argument("<name>", "the forge")
    .argument("[repository]", "OWNER/REPO (default: all)")
    .addOption(jsonOption())
    .action((name, repository, flags) => summarize(name, repository && bareName(repository), flags, io));

  command
    .command("unwatch")
    .description("remove the webhook, and stop reviewing the repository")
    .argument("<name>", "the forge")
    .argument("<repository>", "OWNER/REPO or OWNER/*")
    .addOption(jsonOption())
    .action(async (name, repository, flags) =>
      print([await (await connect(io)).forges.unwatch(name, bareName(repository))], flags, io),
    );

  command
    .command("list")
    .description("list the forges and their watched repositories")
    .addOption(jsonOption())
    .action(async (flags) => print(await (await connect(io)).forges.list(), flags, io));

  command
    .command("remove")
    .description("disconnect a forge, and remove its webhooks")
    .argument("<name>", "the forge")
    .addOption(jsonOption())
    .action(async (name, flags) => print([await (await connect(io)).forges.remove(name)], flags, io));

  withAddress(command.command("serve"), 7384)
    .description("run the forge service by itself; `veto up` includes it")
    .action(async (address) => (await import("../services/serve.ts")).serveForges(address, io));
}

async function add(name: string, flags: AddFlags, io: Io): Promise<void> {
  const { kind, url, appId, reviewer, tenant } = flags;
  const secretIn = async (file: string | undefined): Promise<string | undefined> => {
    const secret = file === undefined ? undefined : (await readText(file, io, SECRET_FILE_BYTES)).trim();
    if (secret === "") throw new InputError(`${file} is empty`);
    return secret?.replaceAll("\r\n", "\n");
  };
  const request = {
    ...{ kind, url: url.trim(), tenant, app_id: appId, reviewer: reviewer?.trim().replace(/^@/, "") },
    token: await secretIn(flags.tokenFile),
    fetch_token: await secretIn(flags.fetchTokenFile),
    bots: flags.bot?.flatMap((list) => list.split(",")).map((account) => account.trim().replace(/^@/, "")),
    oauth_client_id: flags.oauthClientId?.trim(),
    oauth_secret: await secretIn(flags.oauthSecretFile),
    private_key: await secretIn(flags.keyFile),
  };
  const forge = await (await connect(io)).forges.add(name, validate(forgeRequestSchema, request, "forge"));
  print([forge], flags, io);
  if (forge.repositories.length === 0) note(io, `Next: veto forge watch ${forge.name} OWNER/REPO`);
}

function print(forges: ForgeInfo[], { json }: JsonFlag, io: Io): void {
  const rows = forges.map(({ name, kind, url, account, tenant, reviewer = "-", repositories, shadow = [] }) => [
    ...[name, kind, url, account, tenant, reviewer],
    repositories.map((one) => (shadow.includes(one) ? `${one} (shadow)` : one)).join(", ") || "-",
  ]);
  if (json) for (const forge of forges) printJson(io, forge);
  else if (rows.length === 0) note(io, "No forge is connected. `veto forge add` connects one.");
  else printLines(io, table([["NAME", "KIND", "URL", "ACCOUNT", "TENANT", "REVIEWER", "REPOSITORIES"], ...rows]));
}
