import { type VetoClient, VetoError } from "@veto/client";
import { EXIT_CODES, InputError, type Receipt, type ReviewStatus, worstExit } from "@veto/core";
import { type Command, Option } from "commander";
import type { Io } from "../../io.ts";
import { EXITS, examples, seconds, withFormats, withTasks } from "../../options.ts";
import { connect, type RetryFlags, waitFor } from "../fleet.ts";
import { commandLine, counted, note } from "../output/lines.ts";
import { type FormatFlags, manifestPrinter, printReceipts, wantsJson } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import type { TaskFlags } from "../tasks/flags.ts";
import { type LoadedTasks, loadTasks } from "../tasks/load.ts";

interface SubmitFlags extends TaskFlags, FormatFlags, RetryFlags {
  wait?: boolean;
  timeout?: number;
}

export function submitCommand(command: Command, io: Io): void {
  withFormats(withTasks(command))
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
    .action((files, flags) => submit(files, flags, io).then(io.setExitCode));
}

async function submit(files: string[], flags: SubmitFlags, io: Io): Promise<number> {
  if (flags.format === "markdown" && !flags.wait) throw new InputError("--format markdown needs --wait");
  const loaded = await loadTasks(files, flags, io);
  const client = await connect(io, flags);
  const receipts = await enqueue(client, loaded, flags, io);
  if (flags.wait) return printResults(client, receipts, flags, io);
  printReceipts(receipts, flags, io);
  if (!wantsJson(flags) && receipts[0]) note(io, `For the result: ${commandLine("show --wait", receipts[0].id)}`);
  return 0;
}

async function enqueue(client: VetoClient, loaded: LoadedTasks, flags: FormatFlags, io: Io): Promise<Receipt[]> {
  const { tasks, blobs } = loaded;
  try {
    return await withProgress(io, async (say) => {
      say(`sending ${counted(tasks.length, "task")}`);
      for (const bytes of blobs) await client.putBlob(bytes);
      return client.submit(tasks);
    });
  } catch (error) {
    if (error instanceof VetoError && error.accepted.length > 0) {
      printReceipts(error.accepted, flags, io);
      note(io, `Only the first ${error.accepted.length} of ${tasks.length} tasks are known to be queued.`);
    }
    throw error;
  }
}

async function printResults(client: VetoClient, receipts: Receipt[], flags: SubmitFlags, io: Io): Promise<number> {
  const print = manifestPrinter(io, flags, "fleet");
  const signal = flags.timeout === undefined ? undefined : AbortSignal.timeout(Math.round(flags.timeout * 1000));
  const exits: number[] = [];
  try {
    for (const { id } of receipts) {
      const progressPrefix = receipts.length > 1 ? `${exits.length + 1} of ${receipts.length}: ` : "";
      const { state, manifest } = await waitFor(client, id, io, { signal, progressPrefix }).then(
        (result): ReviewStatus => ({ id, state: "done", manifest: result }),
        // Once time is up, what has finished is still reported: a rejection must not hide behind a slow task.
        (error: unknown) => (signal?.aborted ? client.get(id) : Promise.reject(error)),
      );
      if (manifest) print(manifest);
      else printReceipts([{ id, state }], flags, io);
      exits.push(EXIT_CODES[manifest?.outcome ?? "inconclusive"]);
    }
  } finally {
    // Their ids were made here, and would otherwise be lost with the connection.
    for (const { id } of receipts.slice(exits.length))
      note(io, `The task was accepted, but has no result yet: ${commandLine("show --wait", id)}`);
  }
  return worstExit(exits);
}
