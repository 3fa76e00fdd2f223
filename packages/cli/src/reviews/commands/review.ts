import { EXIT_CODES, InputError, worstExit } from "@veto/core";
import { type Command, Option } from "commander";
import type { Io } from "../../io.ts";
import { EXITS, examples, unsafeOption, withFormats, withTasks } from "../../options.ts";
import type { Venue } from "../../worktree/contract.ts";
import { chooseOrigin, fleetOption, openVenue, type VenueFlags, worktreeAt } from "../../worktree/venue.ts";
import { type FormatFlags, manifestPrinter } from "../output/print.ts";
import { repoAt, trialTask } from "../tasks/checkout.ts";
import type { TaskFlags } from "../tasks/flags.ts";
import { type LoadedTasks, loadTasks } from "../tasks/load.ts";

interface ReviewFlags extends TaskFlags, FormatFlags, VenueFlags {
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
    .addOption(fleetOption())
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
  if ((flags.worktree || flags.trial) && files.length > 0) {
    throw new InputError("--worktree and --trial make the task, so they take no task file");
  }
  if (flags.fleet && !flags.worktree) throw new InputError("--fleet needs --worktree; `veto submit` sends other tasks");
  if (flags.worktree) return reviewWorktree(flags, io);
  const loaded = await loadTasks(files, flags, io, flags.trial ? trialTask(repoAt(flags.repo, io.cwd)) : undefined);
  const venue = await openVenue("local", io, flags);
  return reviewAll(venue, loaded, flags, io).finally(() => venue.close());
}

async function reviewWorktree({ repo, base, ...flags }: ReviewFlags, io: Io): Promise<number> {
  const worktree = await worktreeAt(repoAt(repo, io.cwd), io);
  const venue = await openVenue(await chooseOrigin(io, flags), io, flags);
  try {
    return await reviewAll(
      venue,
      await loadTasks([], flags, io, await venue.taskFor({ ...worktree, base })),
      flags,
      io,
    );
  } finally {
    await venue.close();
  }
}

async function reviewAll(venue: Venue, { tasks, blobs }: LoadedTasks, flags: FormatFlags, io: Io): Promise<number> {
  const print = manifestPrinter(io, flags, venue.origin);
  for (const bytes of blobs) await venue.blobs.put(bytes);
  for (const task of tasks) await venue.admit(task);
  const exits: number[] = [];
  for (const task of tasks) {
    const manifest = await venue.review(task, tasks.length > 1 ? `${exits.length + 1} of ${tasks.length}: ` : "");
    print(manifest);
    exits.push(EXIT_CODES[manifest.outcome]);
  }
  return worstExit(exits);
}
