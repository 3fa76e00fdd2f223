import { type Command, Option } from "commander";
import type { Context } from "../../io.ts";
import {
  choiceOption,
  EXITS,
  examples,
  jsonOption,
  localOption,
  seconds,
  unsafeOption,
  withFormats,
  withTasks,
} from "./options.ts";

export function defineJudging(program: Command, { io, run }: Context): void {
  withFormats(withTasks(program.command("review")))
    .description("review a commit, a patch, a bundle or a finding here, with no fleet")
    .addOption(unsafeOption())
    .addHelpText(
      "after",
      examples(
        "veto review --head my-branch                  # under the base's .veto.yml",
        "veto review --head my-branch --test 'npm test' --review reply.txt",
        "git diff | veto review --patch - --base HEAD  # edits that are not committed yet",
        "veto review tasks.yml --json",
      ),
    )
    .addHelpText("after", EXITS)
    .action((files, flags) => run(async () => (await import("../commands/review.ts")).review(files, flags, io)));

  withFormats(withTasks(program.command("submit")))
    .description("queue tasks on the fleet at VETO_URL")
    .option("--wait", "wait for each review, and print its result")
    .addOption(
      new Option("--timeout <seconds>", "stop waiting after this long, with exit 3; the reviews go on")
        .argParser(seconds)
        .implies({ wait: true }),
    )
    .option(
      "--retry-for <seconds>",
      "keep trying a fleet that is down or busy (default: 3 if down, 30 if busy)",
      seconds,
    )
    .addHelpText(
      "after",
      examples(
        "veto submit --head my-branch --review reply.txt --wait",
        'veto submit --repo https://example.com/app.git --head "$SHA" --wait --format markdown',
        "veto submit tasks.jsonl --priority low --json",
      ),
    )
    .addHelpText("after", EXITS)
    .action((files, flags) => run(async () => (await import("../commands/submit.ts")).submit(files, flags, io)));

  program
    .command("cancel")
    .description("withdraw a review that is queued or running")
    .argument("<id>")
    .option("--no-wait", "return without seeing it end")
    .addOption(jsonOption())
    .addHelpText("after", "\nExit codes: 0 it is cancelled; 1 it had already ended in another way.")
    .action((id, flags) => run(async () => (await import("../commands/cancel.ts")).cancel(id, flags, io)));

  program
    .command("replay")
    .description("review a finished review's commits afresh, and compare the verdicts")
    .argument("<id>")
    .addOption(localOption())
    .addOption(unsafeOption())
    .addOption(jsonOption())
    .addHelpText("after", "\nExit codes: 0 the same verdict; 1 a different one; 3 the replay could not be judged.")
    .action((id, flags) => run(async () => (await import("../commands/replay.ts")).replay(id, flags, io)));

  program
    .command("verdict")
    .description("read a reviewer's reply as a review would")
    .argument("<file>", "the reply; - is stdin")
    .addOption(choiceOption("--coerce <mode>", "lenient reads an unknown `pass` as true", ["strict", "lenient"]))
    .option("--bare", "demand that the verdict be the whole reply")
    .addOption(jsonOption())
    .addHelpText("after", examples(`echo '{"pass": "yes", "score": 0.9}' | veto verdict - --json`))
    .addHelpText("after", "\nExit codes: 0 the reply can be read, whether it approves or not; 1 it is invalid.")
    .action((file, flags) => run(async () => (await import("../commands/verdict.ts")).verdict(file, flags, io)));
}
