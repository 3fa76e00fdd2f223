import type { Command } from "commander";
import type { Context } from "../io.ts";

export function defineDiffCommands(program: Command, { io, run }: Context): void {
  program
    .command("diff")
    .description("list the files that a diff changes, or say why it is refused")
    .argument("<file>", "a unified diff, or - for stdin")
    .option("--json", "print JSON")
    .action((file: string, options: { json?: boolean }) =>
      run(async () => (await import("./show-diff.ts")).showDiff(file, options, io)),
    );
}
