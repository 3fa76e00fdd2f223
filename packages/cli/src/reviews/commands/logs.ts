import { stripVTControlCharacters } from "node:util";
import type { Manifest } from "@veto/core";
import { type Command, Option } from "commander";
import type { Io } from "../../io.ts";
import { examples, jsonOption, localOption } from "../../options.ts";
import { plain } from "../../terminal.ts";
import { chooseArtifact, headlineOf, mainLogOf } from "../output/account.ts";
import { commandLine, note, printJson, printLines, table } from "../output/lines.ts";
import { statusLine } from "../output/status.ts";
import { finished, type SourceFlags, withSource } from "../source.ts";
import type { Source } from "../source-contract.ts";

interface LogsFlags extends SourceFlags {
  follow?: boolean;
  list?: boolean;
  json?: boolean;
}

export function logsCommand(command: Command, io: Io): void {
  command
    .argument("<id>")
    .argument("[artifact]", "or a step's name (default: the failed step's log, or the tests')")
    .addOption(new Option("-f, --follow", "print what a review's commands write, until it is done").conflicts("list"))
    .option("--list", "name the review's artifacts")
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("veto logs ID | less -R", "veto logs ID --follow", "veto logs ID --list", "veto logs ID test_results"),
    )
    .action((id, name, flags) => logs(id, name, flags, io));
}

function logs(id: string, name: string | undefined, flags: LogsFlags, io: Io): Promise<void> {
  return withSource(io, flags, async (source) => {
    const manifest = flags.follow ? await follow(source, id, name, flags, io) : await finished(source, id);
    if (!manifest) return;
    if (flags.list) {
      if (flags.json) printJson(io, manifest.artifacts);
      else printLines(io, table([["ARTIFACT", "DIGEST"], ...Object.entries(manifest.artifacts)]));
      return;
    }
    const [artifact, digest] = chooseArtifact(manifest, name);
    const bytes = await source.blob(digest);
    if (flags.json) printJson(io, { id, artifact, digest, text: bytes.toString() });
    else write(io, bytes);
  });
}

/** Waits for the review. Returns its manifest if there is still a log to print, since none was seen live. */
async function follow(
  source: Source,
  id: string,
  name: string | undefined,
  flags: LogsFlags,
  io: Io,
): Promise<Manifest | undefined> {
  if (name !== undefined) return source.wait(id);
  const status = await source.get(id);
  let sawOutput = false;
  if (!status.manifest) note(io, statusLine(status));
  for await (const { text, cut } of status.manifest ? [] : source.follow(id)) {
    if (flags.json) printJson(io, { id, text, cut });
    else write(io, cut ? `[veto: earlier output is left out of the live log]\n${text}` : text);
    sawOutput = true;
  }
  const manifest = status.manifest ?? (await finished(source, id));
  note(io, `Done: ${headlineOf(manifest).label}. For the result: ${commandLine("show", id)}`);
  return sawOutput || !mainLogOf(manifest) ? undefined : manifest;
}

/** The change wrote the log, so a terminal gets it as text. A pipe gets the very bytes that were signed for. */
function write({ stdout }: Io, log: Buffer | string): void {
  stdout.write(stdout.isTTY ? plain(stripVTControlCharacters(log.toString()).replace(/\r\n?/g, "\n")) : log);
}
