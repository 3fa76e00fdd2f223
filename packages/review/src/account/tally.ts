// Gives each changed line its status, and adds them up.
import {
  ACCOUNT_FILES_SHOWN,
  type Account,
  type AccountBlob,
  type AccountRange,
  clipped,
  FILE_STATUSES,
  type FileStatus,
  listFiles,
} from "@veto/core";
import { groupBy } from "@veto/syntax";
import type { Change, ChangedPath } from "../repository/change.ts";
import type { Hunk } from "../repository/hunks.ts";
import { type Ground, pathOf } from "./findings.ts";
import { linesOfHunk } from "./lines.ts";
import type { Asked } from "./notes.ts";

interface Mark {
  path: string;
  lines?: readonly number[] | undefined;
  status: FileStatus;
  why: string;
  item?: string | undefined;
}

type Entry = AccountBlob["files"][number];

const WHY_CHARS = 300;
/** A file has the first of these that any of its lines has. */
const PRECEDENCE: FileStatus[] = ["asked", "waived", "tested", "inert"];

function markFor({ path, lines, objection: { item, code }, isWarning }: Asked): Mark {
  if (isWarning) return { path, lines, status: "waived", why: `the policy only warns of ${code}` };
  return { path, lines, status: "asked", why: `${item?.kind}: ${item?.message}`, item: item?.item };
}

/** The files with a changed line that nothing speaks for. */
export async function unaccounted(
  change: Change,
  spokenFor: Pick<Mark, "path" | "lines">[],
): Promise<{ file: ChangedPath; lines?: number[] }[]> {
  const marks = groupBy(spokenFor, ({ path }) => [path]);
  const left: { file: ChangedPath; lines?: number[] }[] = [];
  for (const file of change.changes) {
    const own = marks.get(pathOf(file)) ?? [];
    if (own.some(({ lines }) => !lines)) continue;
    const covered = new Set(own.flatMap(({ lines = [] }) => lines));
    const lines = (await change.hunks(file)).flatMap(linesOfHunk).filter((line) => !covered.has(line));
    if (covered.size === 0) left.push({ file });
    else if (lines.length > 0) left.push({ file, lines });
  }
  return left;
}

/** An item outranks any ground, and a ground for some lines one for the whole file. */
export async function tally(
  change: Change,
  grounds: Ground[],
  asked: Asked[],
): Promise<{ account: Account; blob: AccountBlob }> {
  const questions = asked.map(markFor).sort((a, b) => PRECEDENCE.indexOf(a.status) - PRECEDENCE.indexOf(b.status));
  const ranked = [
    ...questions,
    ...grounds.filter(({ lines }) => lines?.length),
    ...grounds.filter(({ lines }) => !lines),
  ];
  const marks = groupBy<Mark>(ranked, ({ path }) => [path]);
  const files: Entry[] = [];
  const lines = { tested: 0, inert: 0, asked: 0, waived: 0 };
  for (const file of change.changes) {
    const hunks = (await change.unread(file)) ? [] : await change.hunks(file);
    const entry = entryFor(file, hunks, marks.get(pathOf(file)) ?? []);
    if (!entry) continue;
    files.push(entry);
    if (entry.ranges.length === 0) lines[entry.status] += entry.lines;
    for (const { status, line, endLine } of entry.ranges) lines[status] += endLine - line + 1;
  }
  const rank = ({ status }: Entry): number => (status === "asked" ? -1 : FILE_STATUSES.indexOf(status));
  files.sort((a, b) => rank(a) - rank(b) || (a.path < b.path ? -1 : 1));
  const shown = files
    .slice(0, ACCOUNT_FILES_SHOWN)
    .map(({ path, lines, status, why }) => ({ path, lines, status, why }));
  return {
    account: { lines, files: shown, covers: listFiles(files.map(({ path }) => path)) },
    blob: { schema: "veto.account.v1", lines, files },
  };
}

/** Undefined if a line has no mark, which leaves the file out of the account, and so keeps the change from passing. */
function entryFor(file: ChangedPath, hunks: Hunk[], marks: Mark[]): Entry | undefined {
  const whole = marks.findIndex(({ lines }) => !lines);
  const byLine = new Map<number, Mark>();
  for (const mark of (whole < 0 ? marks : marks.slice(0, whole)).toReversed()) {
    for (const line of mark.lines ?? []) byLine.set(line, mark);
  }
  const ranges: AccountRange[] = [];
  const used = new Set<Mark>(hunks.length === 0 ? marks.slice(0, 1) : []);
  for (const [side, line, by] of hunks.flatMap(placesIn)) {
    const mark = byLine.get(by) ?? marks[whole];
    if (!mark) return undefined;
    used.add(mark);
    const { status, item } = mark;
    const last = ranges.at(-1);
    if (last?.side === side && last.endLine === line - 1 && last.status === status && last.item === item)
      last.endLine = line;
    else ranges.push({ side, line, endLine: line, status, ...(item && { item }) });
  }
  // An item about a line that the change leaves alone still makes the file one that was asked about.
  const leading = [...marks.filter(({ status }) => status === "asked"), ...marks.filter((mark) => used.has(mark))];
  const status = PRECEDENCE.find((one) => leading.some((mark) => mark.status === one));
  if (!status) return undefined;
  const whys = new Set(leading.filter((mark) => mark.status === status).map(({ why }) => why));
  return {
    path: pathOf(file),
    ...(file.from && file.from !== pathOf(file) && { from: file.from }),
    lines: Math.max(
      1,
      hunks.reduce((sum, { added, removed }) => sum + added.length + removed.length, 0),
    ),
    status,
    why: clipped([...whys].join("; "), WHY_CHARS),
    ranges,
  };
}

/** Each changed line, with the line of the change that it goes by. */
function placesIn({ oldLine, newLine, removed, added }: Hunk): [AccountRange["side"], line: number, by: number][] {
  const last = Math.max(0, added.length - 1);
  return [
    ...removed.map((_, index): ["base", number, number] => ["base", oldLine + index, newLine + Math.min(index, last)]),
    ...added.map((_, index): ["head", number, number] => ["head", newLine + index, newLine + index]),
  ];
}
