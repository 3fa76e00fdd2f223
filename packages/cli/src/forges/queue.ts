import type { Command } from "commander";
import type { Io } from "../io.ts";
import { jsonOption } from "../options.ts";
import { connect } from "../reviews/fleet.ts";
import { note, printJson, printLines, table } from "../reviews/output/lines.ts";

export function queueCommand(command: Command, io: Io): void {
  command
    .command("list")
    .description("list the pull requests in each merge queue, first to last")
    .addOption(jsonOption())
    .action((flags) => list(flags, io));
}

async function list({ json }: { json?: boolean }, io: Io): Promise<void> {
  const queues = await (await connect(io)).forges.queues();
  const rows = queues.flatMap(({ repository, branch, entries }) =>
    entries.map(({ number, head, state, by, queued_at, review = "-" }) => [
      ...[repository, branch, `#${number}`, head.slice(0, 10)],
      ...[state, by, `${queued_at.slice(0, 19)}Z`, review],
    ]),
  );
  if (json) for (const queue of queues) printJson(io, queue);
  else if (rows.length === 0) note(io, "The merge queues are empty. The comment `/veto merge` adds a pull request.");
  else printLines(io, table([["REPOSITORY", "BRANCH", "PULL", "HEAD", "STATE", "BY", "QUEUED", "REVIEW"], ...rows]));
}
