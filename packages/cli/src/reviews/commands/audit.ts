import { type AuditEntry, type AuditFilter, auditFilterSchema, LIMITS, validate } from "@veto/core";
import { type Command, Option } from "commander";
import type { Io } from "../../io.ts";
import { examples, jsonOption, localOption, wholeNumber } from "../../options.ts";
import { note, oneLine, printJson, printLines, table } from "../output/lines.ts";
import { type SourceFlags, withSource } from "../source.ts";
import { absoluteRepo } from "../tasks/files.ts";

interface AuditFlags extends SourceFlags, Omit<AuditFilter, "limit" | "cursor"> {
  limit: number;
  all?: boolean;
  json?: boolean;
}

const HEADING = ["TIME (UTC)", "BY", "ACTION", "SUBJECT", "WHY"];

export function auditCommand(command: Command, io: Io): void {
  command
    .option("--action <action>", "such as signoff.withdrawn, or signoff for all of that kind")
    .option("--by <name>", "by this token or login")
    .option("--repo <repo>", "in this repository")
    .option("--pull <number>", "on this pull request", wholeNumber)
    .option("--review <id>", "on this review")
    .option("--since <time>", "then or later: YYYY-MM-DD in UTC, or an ISO 8601 time")
    .option("--until <time>", "then or earlier")
    .option("--tenant <name>", "whose trail, on a fleet (default: your own tenant's)")
    .option("--limit <count>", "list at most this many", wholeNumber, 50)
    .addOption(new Option("--all", "with no limit").conflicts("limit"))
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("veto audit --action signoff --since 2030-06-01", "veto audit --tenant web --all --json"),
    )
    .action((flags) => audit(flags, io));
}

function audit(flags: AuditFlags, io: Io): Promise<void> {
  const { action, by, pull, review, since, until, tenant } = flags;
  const limit = flags.all ? Number.POSITIVE_INFINITY : flags.limit;
  const repo = flags.repo && absoluteRepo(flags.repo, io.cwd);
  // One entry more than is shown tells whether there are others.
  const page = Math.min(limit + 1, LIMITS.pageSize);
  const filter = validate(
    auditFilterSchema,
    { action, by, repo, pull, review, since, until, tenant, limit: page },
    "filter",
  );
  return withSource(io, flags, async (source) => {
    const rows: string[][] = [];
    let count = 0;
    for await (const entry of source.audit(filter)) {
      if (++count > limit) break;
      if (flags.json) printJson(io, entry);
      else rows.push(toRow(entry));
    }
    if (rows.length > 0) printLines(io, table([HEADING, ...rows]));
    if (count === 0) note(io, "No entry matches.");
    if (count > limit) note(io, `These are the newest ${limit}. For more, give --limit or --all.`);
  });
}

function toRow({ at, by, action, repo, pull, review, target, why = "" }: AuditEntry): string[] {
  const name =
    repo
      ?.replace(/(\.git)?\/*$/, "")
      .split(/[/:]/)
      .at(-1) ?? "";
  const subject = [pull === undefined ? name : `${name}#${pull}`, target ?? review].filter(Boolean).join(" ");
  return [at.slice(0, 19).replace("T", " "), oneLine(by, 40), action, oneLine(subject, 70), oneLine(why, 60)];
}
