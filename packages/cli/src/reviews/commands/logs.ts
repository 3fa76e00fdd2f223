import { stripVTControlCharacters } from "node:util";
import { InputError, type Manifest } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { examples, jsonOption, localOption } from "../../options.ts";
import { plain } from "../../terminal.ts";
import { mainLogOf } from "../output/account.ts";
import { printJson, printLines, table } from "../output/lines.ts";
import { finished, type SourceFlags, withSource } from "../source.ts";

interface LogsFlags extends SourceFlags {
  list?: boolean;
  json?: boolean;
}

export function logsCommand(command: Command, io: Io): void {
  command
    .argument("<id>")
    .argument("[artifact]", "or a step's name (default: the log that tells the most)")
    .option("--list", "name the review's artifacts")
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText("after", examples("veto logs ID | less -R", "veto logs ID --list", "veto logs ID test_results"))
    .action((id, name, flags) => logs(id, name, flags, io));
}

function logs(id: string, name: string | undefined, flags: LogsFlags, io: Io): Promise<void> {
  return withSource(io, flags, async (source) => {
    const manifest = await finished(source, id);
    if (flags.list) {
      if (flags.json) printJson(io, manifest.artifacts);
      else printLines(io, table([["ARTIFACT", "DIGEST"], ...Object.entries(manifest.artifacts)]));
      return;
    }
    const [artifact, digest] = choose(manifest, name);
    const bytes = await source.blob(digest);
    if (flags.json) printJson(io, { id, artifact, digest, text: bytes.toString() });
    // The change wrote the log, so a terminal gets it as text. A pipe gets the very bytes that were signed for.
    else if (io.stdout.isTTY)
      io.stdout.write(plain(stripVTControlCharacters(bytes.toString()).replace(/\r\n?/g, "\n")));
    else io.stdout.write(bytes);
  });
}

function choose(manifest: Manifest, name: string | undefined): [name: string, digest: string] {
  const artifacts = Object.entries(manifest.artifacts);
  const wanted = name ?? mainLogOf(manifest) ?? "";
  const found =
    artifacts.find(([artifact]) => artifact === wanted) ??
    artifacts.find(([artifact]) =>
      [wanted, `${wanted}_log`].some((typed) => typed.toLowerCase() === artifact.toLowerCase()),
    );
  if (found) return found;
  if (artifacts.length === 0) throw new InputError("the review has no log or other artifact, since no command ran");
  const names = artifacts.map(([artifact]) => artifact).join(", ");
  throw new InputError(`the review has no ${name ?? "log"}; its artifacts are ${names}`);
}
