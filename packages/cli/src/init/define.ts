import type { Command } from "commander";
import type { Io } from "../io.ts";
import { jsonOption, unsafeOption } from "../options.ts";
import { init } from "./init.ts";

export function initCommand(command: Command, io: Io): void {
  command
    .argument("[folder]", "anywhere in the repository", ".")
    .option("--force", "replace a .veto.yml that exists")
    .option("--print", "print the policy; write and try nothing")
    .option("--no-try", "only write the policy")
    .addOption(jsonOption().conflicts("print"))
    .addOption(unsafeOption())
    .action((folder, options) => init(folder, options, io).then(io.setExitCode));
}
