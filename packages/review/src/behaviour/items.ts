import { type Edit, type Finding, type Loss, linesOf, pathOf } from "@veto/behaviour";
import { type Objection, signoffItem, type Witness } from "@veto/core";
import { functionsIn, groupBy } from "@veto/syntax";
import type { FileNote } from "../checks/check.ts";
import type { Change } from "../repository/change.ts";
import { printHunks } from "../repository/hunks.ts";

export interface Question {
  edits: Edit[];
  kind: "behaviour_changed" | "special_case";
  message: string;
  witness?: Witness;
}

const CLOSINGS: Record<Exclude<Finding["why"], "intended">, string> = {
  unpinned: "No test pins the difference.",
  refusal: "A refusal is gone, which a test alone cannot agree to.",
  hard_coded: "The result changes for a test's own input, and not for the inputs around it.",
  fixture: "The program now takes its answer from the tests' own data.",
};

export function questionFor({ why, edits, witness }: Finding): Question[] {
  if (why === "intended") return [];
  const kind = why === "hard_coded" || why === "fixture" ? "special_case" : "behaviour_changed";
  const message = `Before, \`${witness.call}\` ${witness.old}. Now it ${witness.new}. ${CLOSINGS[why]}`;
  return [{ edits, kind, message, witness }];
}

export function questionForLoss({ edit, kind, text }: Loss): Question {
  const what = {
    guard: `The guard \`${text}\` is gone`,
    boundary: `The boundary \`${text}\` has moved`,
    "error path": `An error is no longer passed on, at \`${text}\``,
    lock: `The lock \`${text}\` is gone`,
  }[kind];
  return { edits: [edit], kind: "behaviour_changed", message: `${what}, and no test notices when that is undone.` };
}

/** The function that an edit is in, or else its file. */
export async function nameOf(edit: Edit): Promise<string> {
  for (const side of ["head", "base"] as const) {
    const [source, lines] = [edit.file[side], linesOf(edit, side)];
    const around = (source && (await functionsIn(source)))?.find(({ line, endLine }) =>
      lines.some((at) => line <= at && at <= endLine),
    );
    if (around) return around.path.join(".");
  }
  return pathOf(edit.file);
}

/** The change's lines of an edit. One that only deletes has the line after it. */
export function noteOn(edit: Edit): Omit<FileNote, "why"> {
  const lines = linesOf(edit, "head");
  const gaps = edit.hunks.flatMap(({ added, newLine }) => (added.length === 0 ? newLine : []));
  return { path: pathOf(edit.file), ...(edit.file.head && { lines: [...lines, ...gaps] }) };
}

/** One item for each function, however many of its edits are in question. */
export async function objectionsFor(change: Change, questions: Question[]): Promise<Objection[]> {
  const named = [];
  for (const question of questions) {
    const [first] = question.edits;
    if (first) named.push({ ...question, file: pathOf(first.file), name: await nameOf(first) });
  }
  const objections: Objection[] = [];
  for (const group of groupBy(named, ({ file, name, kind }) => [`${file} ${name} ${kind}`]).values()) {
    const [first] = group;
    if (!first) continue;
    const { kind, name, file, witness, message } = first;
    const hunks = [...new Set(group.flatMap(({ edits }) => edits).flatMap((edit) => edit.hunks))];
    const files = [...new Set(hunks.map(({ path }) => path))];
    const fields = { kind, name, file, line: hunks[0]?.newLine, message, excerpt: printHunks(hunks) };
    // The witness is no part of the digest, since another test may lead to another witness of the same edit.
    const item = signoffItem(
      { ...fields, ...(witness && { witness }), ...(files.length > 1 && { files }) },
      await change.substance(hunks),
    );
    objections.push({
      code: kind === "special_case" ? "tests_weakened" : "change_unchecked",
      message: `${file}: ${message}`,
      item,
    });
  }
  return objections;
}
