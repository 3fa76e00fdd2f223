import { EXIT_USAGE, messageOf } from "@veto/core";
import { VERSION } from "@veto/installation";
import { Command, CommanderError } from "commander";
import { defineDiffCommands } from "./diff/define.ts";
import { defineIdkmeshCommands } from "./idkmesh/define.ts";
import { defineInitCommands } from "./init/define.ts";
import type { Context, Io } from "./io.ts";
import { defineMacCommands } from "./mac/define.ts";
import { defineReviewCommands } from "./reviews/define.ts";
import { defineScanCommands } from "./scan/define.ts";
import { defineServiceCommands } from "./services/define.ts";
import { plain } from "./terminal.ts";

/** In the order of the help. A group may give headings of its own too. */
const GROUPS = [
  ["Getting started:", defineInitCommands],
  ["Reviewing:", defineReviewCommands],
  ["Reviewing:", defineDiffCommands],
  ["Running a fleet:", defineServiceCommands],
  ["Finding recurring failures:", defineScanCommands],
  ["Standing in for other systems:", defineIdkmeshCommands],
  ["Standing in for other systems:", defineMacCommands],
] as const;

/** Runs one command line, and returns its exit code. */
export async function main(args: string[], io: Io): Promise<number> {
  let exitCode = 0;
  const context: Context = {
    io,
    async run(command) {
      exitCode = await command();
    },
  };
  const program = new Command("veto")
    .description("Checks every change independently, and signs the result.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) });
  for (const [heading, define] of GROUPS) define(program.commandsGroup(heading), context);
  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
    io.stderr.write(`veto: ${plain(messageOf(error))}\n`);
    return EXIT_USAGE;
  }
}
