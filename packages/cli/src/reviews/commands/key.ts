import { InputError } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { examples, jsonOption, localOption } from "../../options.ts";
import { plain } from "../../terminal.ts";
import { printJson, printLines } from "../output/lines.ts";
import { type SourceFlags, withSource } from "../source.ts";

export function keyCommand(command: Command, io: Io): void {
  command
    .option("--all", "every key that has ever signed")
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText("after", examples("veto key --all > veto.pem"))
    .action((flags) => key(flags, io));
}

function key(flags: SourceFlags & { all?: boolean; json?: boolean }, io: Io): Promise<void> {
  return withSource(io, flags, async (source) => {
    const keys = await source.keys();
    if (keys.length === 0) throw new InputError("there is no key yet: `veto up` or the first `veto review` makes one");
    // Only a finalizer names a key as the current one, and a store that `veto review` alone has written has none.
    const current = keys.find((candidate) => candidate.current);
    for (const shown of current && !flags.all ? [current] : keys) {
      if (flags.json) printJson(io, shown);
      else printLines(io, [plain(shown.pem.trim())]);
    }
  });
}
