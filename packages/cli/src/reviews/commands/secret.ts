import {
  InputError,
  repoSchema,
  SECRET_BYTES,
  type SecretInfo,
  secretKeySchema,
  secretRequestSchema,
  validate,
} from "@veto/core";
import type { Command } from "commander";
import { readInput } from "../../input.ts";
import type { Io } from "../../io.ts";
import { examples, jsonOption, localOption } from "../../options.ts";
import { note, printJson, printLines, table } from "../output/lines.ts";
import { type SourceFlags, withSource } from "../source.ts";
import type { Source } from "../source-contract.ts";
import { absoluteRepo, enclosingRepo } from "../tasks/files.ts";

interface SecretFlags extends SourceFlags {
  repo?: string;
  tenant?: string;
  json?: boolean;
}

export function secretCommand(command: Command, io: Io): void {
  const subcommand = (usage: string, description: string, fallback = "the current one"): Command =>
    command
      .command(usage)
      .description(description)
      .option("--repo <repo>", `as its tasks name it (default: ${fallback})`)
      .option("--tenant <name>", "whose it is, on a fleet (default: your own tenant)")
      .addOption(localOption())
      .addOption(jsonOption());
  const repoOf = ({ repo }: SecretFlags): string => absoluteRepo(repo ?? enclosingRepo(io.cwd), io.cwd);
  const withSecrets = <Result>(flags: SecretFlags, work: (source: Source) => Promise<Result>): Promise<Result> =>
    withSource(io, flags, (source) => {
      if (flags.tenant !== undefined && source.origin === "local") throw new InputError("--tenant needs a fleet");
      return work(source);
    });

  subcommand("set <name>", "store the value on stdin, for the bootstrap that names it")
    .addHelpText(
      "after",
      examples('printf %s "$NPM_TOKEN" | veto secret set NPM_TOKEN --repo https://example.com/shop'),
    )
    .action(async (name: string, flags: SecretFlags) => {
      const key = validate(secretKeySchema, { repo: repoOf(flags), name }, "secret");
      const request = validate(secretRequestSchema, { ...key, value: await readValue(io) }, "secret");
      print([await withSecrets(flags, (source) => source.setSecret({ ...request, tenant: flags.tenant }))], flags, io);
    });

  subcommand("list", "list the secrets, without their values", "all").action(async (flags: SecretFlags) => {
    const repo = flags.repo === undefined ? undefined : validate(repoSchema, repoOf(flags), "--repo");
    const secrets = await withSecrets(flags, (source) => source.secrets({ repo, tenant: flags.tenant }));
    if (secrets.length === 0) note(io, "There is no secret. `veto secret set` stores one.");
    else print(secrets, flags, io);
  });

  subcommand("remove <name>", "remove a secret").action(async (name: string, flags: SecretFlags) => {
    const key = validate(secretKeySchema, { repo: repoOf(flags), name }, "secret");
    print([await withSecrets(flags, (source) => source.removeSecret({ ...key, tenant: flags.tenant }))], flags, io);
  });
}

/** One line loses the line ends that `echo` or an editor adds. Several lines stay as they are, as a key file needs. */
async function readValue(io: Io): Promise<string> {
  if ("isTTY" in io.stdin && io.stdin.isTTY) {
    throw new InputError("give the value through a pipe or with < FILE, since a terminal would show it");
  }
  const bytes = await readInput("-", io, 2 * SECRET_BYTES + 8);
  // Windows PowerShell writes UTF-16.
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\uFFFD")) throw new InputError("secret: the value is not text; encode other data as base64");
  if (text.trim() === "") throw new InputError("secret: stdin is empty, and the value is read from there");
  return /[\r\n]/.test(text.trim()) ? text : text.replace(/^[\r\n]+|[\r\n]+$/g, "");
}

function print(secrets: SecretInfo[], { json }: SecretFlags, io: Io): void {
  if (json) {
    for (const secret of secrets) printJson(io, secret);
    return;
  }
  const rows = secrets.map(({ name, repo, set_at, set_by }) => [name, repo, set_at.slice(0, 10), set_by]);
  printLines(io, table([["NAME", "REPOSITORY", "SET", "BY"], ...rows]));
}
