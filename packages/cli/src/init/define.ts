import type { Command } from "commander";
import type { Context } from "../io.ts";
import { jsonOption, unsafeOption } from "../reviews/define/options.ts";
import type { InitOptions } from "./init.ts";

export function defineInitCommands(program: Command, { io, run }: Context): void {
  program
    .command("init")
    .description("write a .veto.yml for a repository, and try it on the current commit")
    .argument("[folder]", "anywhere in the repository", ".")
    .option("--force", "replace a .veto.yml that exists")
    .option("--print", "print the policy; write and try nothing")
    .option("--no-try", "only write the policy")
    .addOption(jsonOption().conflicts("print"))
    .addOption(unsafeOption())
    .action((folder: string, options: InitOptions) =>
      run(async () => (await import("./init.ts")).init(folder, options, io)),
    );
}
