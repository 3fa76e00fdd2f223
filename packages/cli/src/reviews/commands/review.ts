import { EXIT_CODES, worstExit } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { EXITS, examples, unsafeOption, withFormats, withTasks } from "../../options.ts";
import { openLocalChecker, type SandboxFlags } from "../local/checker.ts";
import { type FormatFlags, manifestPrinter } from "../output/print.ts";
import type { TaskFlags } from "../tasks/flags.ts";
import { loadTasks } from "../tasks/load.ts";

export function reviewCommand(command: Command, io: Io): void {
  withFormats(withTasks(command))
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
    .action((files, flags) => review(files, flags, io).then(io.setExitCode));
}

async function review(files: string[], flags: TaskFlags & FormatFlags & SandboxFlags, io: Io): Promise<number> {
  const { tasks, blobs } = await loadTasks(files, flags, io);
  const print = manifestPrinter(io, flags, "local");
  const checker = await openLocalChecker(io, flags);
  try {
    for (const bytes of blobs) await checker.blobs.put(bytes);
    for (const task of tasks) await checker.admit(task);
    const exits: number[] = [];
    for (const task of tasks) {
      const manifest = await checker.review(task, tasks.length > 1 ? `${exits.length + 1} of ${tasks.length}: ` : "");
      print(manifest);
      exits.push(EXIT_CODES[manifest.outcome]);
    }
    return worstExit(exits);
  } finally {
    await checker.close();
  }
}
