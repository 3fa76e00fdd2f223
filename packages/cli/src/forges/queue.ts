import { type Freeze, type FreezeRequest, freezeRequestSchema, validate } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../io.ts";
import { jsonOption } from "../options.ts";
import { connect } from "../reviews/fleet.ts";
import { note, printJson, printLines, table } from "../reviews/output/lines.ts";
import { plain } from "../terminal.ts";
import { bareName } from "./watch.ts";

type FreezeFlags = Omit<FreezeRequest, "repository"> & { json?: boolean };

export function queueCommand(command: Command, io: Io): void {
  command
    .command("list")
    .description("list the pull requests in each merge queue, first to last")
    .addOption(jsonOption())
    .action((flags) => list(flags, io));

  const verbs = { freeze: "stop landing; pull requests are still queued and built", thaw: "resume landing" };
  for (const verb of ["freeze", "thaw"] as const) {
    command
      .command(verb)
      .description(verbs[verb])
      .argument("<repository>", "OWNER/REPO or OWNER/*")
      .argument("[branch]", "default: every branch")
      .option("--forge <name>", "only on this forge")
      .option("--why <text>", "the reason, for the comments and the audit trail")
      .addOption(jsonOption())
      .action((repository, branch, flags) => alter(verb, bareName(repository), { ...flags, branch }, io));
  }
}

async function list({ json }: { json?: boolean }, io: Io): Promise<void> {
  const { forges } = await connect(io);
  const queues = await forges.queues();
  const rows = queues.flatMap(({ repository, branch, entries }) =>
    entries.map(({ number, head, state, by, queued_at, review = "-", waits_for = "-" }) => [
      ...[repository, branch, `#${number}`, head.slice(0, 10)],
      ...[state, by, `${queued_at.slice(0, 19)}Z`, review, waits_for],
    ]),
  );
  const heading = ["REPOSITORY", "BRANCH", "PULL", "HEAD", "STATE", "BY", "QUEUED", "REVIEW", "WAITS FOR"];
  if (json) for (const queue of queues) printJson(io, queue);
  else if (rows.length === 0) note(io, "The merge queues are empty. The comment `/veto merge` adds a pull request.");
  else printLines(io, table([heading, ...rows]));
  if (!json) printLines(io, (await forges.freezes()).map(describeFreeze));
}

async function alter(
  verb: "freeze" | "thaw",
  repository: string,
  { json, ...rest }: FreezeFlags,
  io: Io,
): Promise<void> {
  const { forges } = await connect(io);
  const changed = await forges[verb](validate(freezeRequestSchema, { repository, ...rest }, verb));
  if (json) for (const freeze of changed) printJson(io, freeze);
  else if (verb === "freeze") printLines(io, changed.map(describeFreeze));
  else if (changed.length === 0) note(io, "There is no such freeze. `veto queue list` shows those that there are.");
  else
    printLines(
      io,
      changed.map((freeze) => plain(`Thawed: ${describePlace(freeze)}`)),
    );
}

function describePlace({ repository, branch }: Freeze): string {
  return branch ? `${branch} of ${repository}` : repository;
}

function describeFreeze(freeze: Freeze): string {
  const { by, why, at } = freeze;
  return plain(`Frozen: ${describePlace(freeze)}, by ${by} since ${at.slice(0, 19)}Z${why ? `: ${why}` : ""}`);
}
