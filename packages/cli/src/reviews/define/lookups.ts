import { KINDS, OUTCOMES, OWNERS } from "@veto/core";
import { type Command, Option } from "commander";
import type { Context } from "../../io.ts";
import { choiceOption, EXITS, examples, jsonOption, localOption, wholeNumber, withFormats } from "./options.ts";

export function defineLookups(program: Command, { io, run }: Context): void {
  withFormats(program.command("show"))
    .description("print a review's result, or its state if it has none yet")
    .argument("<id>")
    .option("--wait", "wait until it has a result")
    .addOption(new Option("--attestation", "print the signed envelope, and exit 0").conflicts("format"))
    .addOption(localOption())
    .addHelpText(
      "after",
      examples("veto show ID --wait --format markdown", "veto show ID --attestation > envelope.json"),
    )
    .addHelpText("after", `${EXITS} A review with no result yet is 3.`)
    .action((id, flags) => run(async () => (await import("../commands/show.ts")).show(id, flags, io)));

  program
    .command("logs")
    .description("print a review's log, or another of its artifacts")
    .argument("<id>")
    .argument("[artifact]", "default: the log that tells the most")
    .option("--list", "name the review's artifacts")
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText("after", examples("veto logs ID | less -R", "veto logs ID --list", "veto logs ID test_results"))
    .action((id, name, flags) => run(async () => (await import("../commands/logs.ts")).logs(id, name, flags, io)));

  program
    .command("list")
    .description("list reviews, newest first")
    .addOption(choiceOption("--state <state>", "in this state", ["queued", "running", "done"]))
    .addOption(choiceOption("--kind <kind>", "of this kind", KINDS))
    .addOption(choiceOption("--outcome <outcome>", "with this outcome", OUTCOMES))
    .option("--reason <code>", "with this reason, such as tests_failed")
    .addOption(choiceOption("--owner <owner>", "with a reason of this owner", OWNERS))
    .option("--repo <repo>", "of this repository")
    .option("--series <name>", "in this series")
    .option("--label <key[=value]>", "with this label")
    .option("--search <text>", "with this text in the id, title, repository, head or series")
    .option("--limit <count>", "at most so many", wholeNumber, 20)
    .addOption(new Option("--all", "with no limit").conflicts("limit"))
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("veto list --outcome rejected --repo .", "veto list --owner environment --all --json"),
    )
    .action((flags) => run(async () => (await import("../commands/list.ts")).list(flags, io)));

  program
    .command("series")
    .description("show the attempts at one change, their scores and the latest hint")
    .argument("<name>")
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText("after", examples("veto series fix-login", "veto series fix-login --json | jq .plateau"))
    .action((name, flags) => run(async () => (await import("../commands/series.ts")).series(name, flags, io)));
}
