import type { Command } from "commander";
import type { Context } from "../io.ts";

export function defineMacCommands(program: Command, { io, run }: Context): void {
  program
    .command("mac")
    .description("stand in for mac's review finalizer")
    .command("finalize")
    .description("check the review in MAC_TASK_WORKSPACE independently, and sign mac-evidence.json")
    .action(() => run(async () => (await import("./finalize.ts")).finalize(io)));
}
