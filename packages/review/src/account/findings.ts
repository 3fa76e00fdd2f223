// What the parts of the account find, and the items that put it to a person.
import { posix } from "node:path";
import { counted, named, type Objection, type ReasonCode, signoffItem } from "@veto/core";
import { groupBy } from "@veto/syntax";
import type { FileNote, Seen } from "../checks/check.ts";
import type { Change, ChangedPath } from "../repository/change.ts";
import { type Hunk, printHunks } from "../repository/hunks.ts";
import { linesOfHunk, partsOfHunks } from "./lines.ts";

export const pathOf = ({ from, to }: ChangedPath): string => to ?? from ?? "";

export interface Question {
  kind: string;
  file: ChangedPath;
  /** Whole sentences. */
  message: string;
  /** What to read. Without them, the whole edit. */
  lines?: readonly number[] | undefined;
  /** Default: the file's path. */
  name?: string | undefined;
  /** Default: `change_unchecked`. */
  code?: ReasonCode;
}

/** Why some lines of a file, or else all that nothing more is said of, may pass. */
export interface Ground extends FileNote {
  status: "tested" | "inert" | "waived";
}

export interface Findings {
  grounds: Ground[];
  questions: Question[];
}

export function joined(...all: Partial<Findings>[]): Findings {
  return {
    grounds: all.flatMap(({ grounds = [] }) => grounds),
    questions: all.flatMap(({ questions = [] }) => questions),
  };
}

/** Past so many files with one kind of question, those of a folder are one item, and past so many folders, all are. */
const MAX_ITEMS = 5;
const MAX_SENTENCES = 4;

/** One item for one decision. A manifest and its lockfile are always one. */
export async function itemsFor(change: Change, questions: Question[]): Promise<Pick<Seen, "objections" | "asked">> {
  const objections: Objection[] = [];
  for (const [kind, ofKind] of groupBy(questions, (question) => [question.kind])) {
    const byFile = groupBy(ofKind, ({ file }) => [pathOf(file)]);
    const byFolder = groupBy(ofKind, ({ file }) => [posix.dirname(pathOf(file))]);
    const ways = kind === "dependency_changed" ? [] : [byFile, byFolder];
    const groups = ways.find(({ size }) => size <= MAX_ITEMS)?.values() ?? [ofKind];
    for (const group of groups) objections.push(await itemFor(change, kind, group));
  }
  return { objections, asked: questions.map(({ file, lines }) => ({ path: pathOf(file), lines })) };
}

async function itemFor(change: Change, kind: string, questions: Question[]): Promise<Objection> {
  const byFile = groupBy(questions, ({ file }) => [pathOf(file)]);
  const [excerpts, hunks]: [string[], Hunk[][]] = [[], []];
  const headers: string[] = [];
  for (const some of byFile.values()) {
    const file = some[0]?.file ?? {};
    const shown = await hunksToRead(change, file, some);
    const header = headerFor(change, file, shown.length > 0);
    excerpts.push(...header, ...(shown.length > 0 ? [printHunks(shown)] : []));
    headers.push(...header);
    hunks.push(shown);
  }
  const [file = "", ...others] = byFile.keys();
  const message = summary(questions, others.length > 0);
  const fields = {
    kind,
    name:
      others.length > 0
        ? `${file} and ${counted(others.length, "other file", "other files")}`
        : (questions[0]?.name ?? file),
    file,
    ...(others.length > 0 && { files: [file, ...others] }),
    ...(hunks[0]?.[0] && { line: hunks[0][0].newLine }),
    message,
    excerpt: excerpts.join("\n"),
  };
  const item = signoffItem(fields, [headers, await change.substance(hunks.flat())]);
  return { code: questions[0]?.code ?? "change_unchecked", message: `${item.name}: ${message}`, item };
}

async function hunksToRead(change: Change, file: ChangedPath, questions: Question[]): Promise<Hunk[]> {
  const hunks = await change.hunks(file);
  const wanted = new Set(questions.flatMap(({ lines }) => lines ?? hunks.flatMap(linesOfHunk)));
  const isWhole = questions.some(({ lines }) => !lines);
  return isWhole ? hunks : partsOfHunks(hunks, wanted, (await change.sources.head.text(file.to)) ?? "");
}

/** What no hunk shows: a move, a new mode, or a difference in line ends or encoding alone. */
function headerFor({ sources: { base, head } }: Change, { from, to }: ChangedPath, hasHunks: boolean): string[] {
  if (from === undefined || to === undefined)
    return hasHunks ? [] : [`${to ?? from} is ${to ? "new" : "deleted"}, and empty`];
  const header = from === to ? [] : [`${from} is moved to ${to}`];
  const isExecutable = head.isExecutable(to);
  if (base.isExecutable(from) !== isExecutable)
    header.push(`${to} is ${isExecutable ? "now" : "no longer"} executable`);
  if (!hasHunks && base.hashOf(from) !== head.hashOf(to)) {
    header.push(`${to} differs only in its line ends or its encoding (${head.hashOf(to)})`);
  }
  return header;
}

function summary(questions: Question[], namesFiles: boolean): string {
  const sentences = [...groupBy(questions, ({ message }) => [message])].map(([message, some]) =>
    namesFiles ? `${named([...new Set(some.map(({ file }) => pathOf(file)))])}: ${message}` : message,
  );
  const rest = sentences.length - MAX_SENTENCES;
  return (
    sentences.slice(0, MAX_SENTENCES).join(" ") +
    (rest > 0 ? ` The lines below show ${counted(rest, "more case", "more cases")}.` : "")
  );
}
