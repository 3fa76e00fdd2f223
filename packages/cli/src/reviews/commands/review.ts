import { EXIT_CODES, InputError, worstExit } from "@veto/core";
import { type Command, Option } from "commander";
import type { Io } from "../../io.ts";
import { EXITS, examples, unsafeOption, withFormats, withTasks } from "../../options.ts";
import { openLocalChecker, type SandboxFlags } from "../local/checker.ts";
import { type FormatFlags, manifestPrinter } from "../output/print.ts";
import { repoAt, trialTask, worktreeTask } from "../tasks/checkout.ts";
import type { Fields, TaskFlags } from "../tasks/flags.ts";
import { loadTasks } from "../tasks/load.ts";

interface ReviewFlags extends TaskFlags, FormatFlags, SandboxFlags {
  worktree?: boolean;
  trial?: boolean;
}

export function reviewCommand(command: Command, io: Io): void {
  withFormats(withTasks(command))
    .addOption(
      new Option("--worktree", "judge the files as they are on disk, untracked ones included").conflicts([
        "head",
        "patch",
      ]),
    )
    .addOption(
      new Option("--trial", "try a policy: judge a change to HEAD that no test can notice").conflicts([
        "head",
        "patch",
        "worktree",
      ]),
    )
    .addOption(unsafeOption())
    .addHelpText(
      "after",
      examples(
        "veto review --head my-branch                  # under the base's .veto.yml",
        "veto review --head my-branch --test 'npm test' --review reply.txt",
        "veto review --worktree                        # with the edits that are not committed yet",
        "veto review --trial --policy .veto.yml        # before you commit a policy",
        "veto review tasks.yml --json",
      ),
    )
    .addHelpText("after", EXITS)
    .action((files, flags) => review(files, flags, io).then(io.setExitCode));
}

async function review(files: string[], flags: ReviewFlags, io: Io): Promise<number> {
  const { tasks, blobs } = await loadTasks(files, flags, io, await taskOfCheckout(files, flags, io));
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

async function taskOfCheckout(files: string[], flags: ReviewFlags, io: Io): Promise<Fields | undefined> {
  if (!flags.worktree && !flags.trial) return undefined;
  if (files.length > 0) throw new InputError("--worktree and --trial make the task, so they take no task file");
  const repo = repoAt(flags.repo, io.cwd);
  return flags.trial ? trialTask(repo) : worktreeTask(repo, io);
}
