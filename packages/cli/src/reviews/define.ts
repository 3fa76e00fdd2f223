import type { Command } from "commander";
import type { Context } from "../io.ts";
import { choiceOption, examples, jsonOption } from "./define/options.ts";

export function defineReviewCommands(program: Command, { io, run }: Context): void {
  program
    .command("verdict")
    .description("read a reviewer's reply as a review would")
    .argument("<file>", "the reply; - is stdin")
    .addOption(choiceOption("--coerce <mode>", "lenient reads an unknown `pass` as true", ["strict", "lenient"]))
    .option("--bare", "demand that the verdict be the whole reply")
    .addOption(jsonOption())
    .addHelpText("after", examples(`echo '{"pass": "yes", "score": 0.9}' | veto verdict - --json`))
    .addHelpText("after", "\nExit codes: 0 the reply can be read, whether it approves or not; 1 it is invalid.")
    .action((file, flags) => run(async () => (await import("./verdict.ts")).verdict(file, flags, io)));
}
