import {
  KINDS,
  LIMITS,
  needsSignoff,
  OUTCOMES,
  OWNERS,
  REASONS,
  type ReviewFilter,
  type ReviewSummary,
  reviewFilterSchema,
  validate,
} from "@veto/core";
import { type Command, Option } from "commander";
import type { Io } from "../../io.ts";
import { choiceOption, examples, jsonOption, localOption, repeated, wholeNumber } from "../../options.ts";
import { shortHash } from "../output/account.ts";
import { note, oneLine, printJson, printLines, table } from "../output/lines.ts";
import { type SourceFlags, withSource } from "../source.ts";
import { absoluteRepo } from "../tasks/files.ts";

interface ListFlags extends SourceFlags, Omit<ReviewFilter, "q" | "limit" | "cursor"> {
  needsSignoff?: boolean;
  search?: string;
  limit: number;
  all?: boolean;
  json?: boolean;
}

const HEADING = ["ID", "OUTCOME", "KIND", "ACCEPTED (UTC)", "SUBJECT", "REASONS"];

export function listCommand(command: Command, io: Io): void {
  command
    .addOption(choiceOption("--state <state>", "in this state", ["queued", "running", "done"]))
    .addOption(choiceOption("--kind <kind>", "of this kind", KINDS))
    .addOption(choiceOption("--outcome <outcome>", "with this outcome", OUTCOMES))
    .option("--needs-signoff", "what waits for a sign-off, oldest first, as in the page's inbox")
    .option("--reason <code>", "with this reason, such as tests_failed")
    .addOption(choiceOption("--owner <owner>", "with a reason of this owner", OWNERS))
    .option("--repo <repo>", "of this repository")
    .option("--series <name>", "in this series")
    .option("--label <key[=value]>", "with this label; repeatable", repeated)
    .option("--since <time>", "accepted then or later: YYYY-MM-DD in UTC, or an ISO 8601 time")
    .option("--until <time>", "accepted then or earlier")
    .option("--search <words>", "with all these words in the id, title, repository, head, series or labels")
    .option("--limit <count>", "list at most this many", wholeNumber, 20)
    .addOption(new Option("--all", "with no limit").conflicts("limit"))
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("veto list --outcome rejected --repo .", "veto list --owner environment --all --json"),
    )
    .action((flags) => list(flags, io));
}

function list(flags: ListFlags, io: Io): Promise<void> {
  const { state, kind, outcome, owner, series, label, since, until, search } = flags;
  const reason = flags.reason?.trim().toLowerCase();
  const limit = flags.all ? Number.POSITIVE_INFINITY : flags.limit;
  const repo = flags.repo && absoluteRepo(flags.repo, io.cwd);
  // One row more than is shown tells whether there are others.
  const page = Math.min(limit + 1, LIMITS.pageSize);
  const wanted = { state, kind, outcome, reason, owner, repo, series, label, since, until, q: search, limit: page };
  const filter = validate(reviewFilterSchema, { ...wanted, needs_signoff: flags.needsSignoff }, "filter");
  return withSource(io, flags, async (source) => {
    const rows: string[][] = [];
    let count = 0;
    for await (const review of source.listAll(filter)) {
      if (++count > limit) break;
      if (flags.json) printJson(io, review);
      else rows.push(rowOf(review));
    }
    if (rows.length > 0) printLines(io, table([HEADING, ...rows]));
    if (count === 0) note(io, "No review matches.");
    // Not an error, since the fleet may be of a later release.
    if (count === 0 && reason && !Object.hasOwn(REASONS, reason)) {
      note(io, `${reason} is not one of the known reasons: ${Object.keys(REASONS).join(", ")}.`);
    }
    if (count > limit)
      note(io, `These are the ${flags.needsSignoff ? "oldest" : "newest"} ${limit}. For more, give --limit or --all.`);
  });
}

function rowOf({ id, state, outcome, kind, accepted_at, title, repo, head, series, reasons }: ReviewSummary): string[] {
  const place = [repo?.replace(/\/+$/, "").split(/[/:]/).at(-1), head && shortHash(head)].filter(Boolean).join(" ");
  return [
    id,
    needsSignoff({ outcome, reasons }) ? "needs sign-off" : (outcome ?? state),
    kind,
    accepted_at.slice(0, 19).replace("T", " "),
    oneLine(title || place || series || "-", 40),
    reasons.map(({ code }) => code).join(", "),
  ];
}
