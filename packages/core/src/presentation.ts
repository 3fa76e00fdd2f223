// What the terminal, a comment and the page all say alike.
import type { Outcome } from "./outcome.ts";
import type { Subject } from "./report.ts";
import type { SignoffItem } from "./signoff.ts";
import type { Task } from "./task.ts";
import { shellQuoted } from "./wording.ts";

/** Nothing stands in the change's way but a person's answer. */
export function needsSignoff({ outcome, reasons }: { outcome?: Outcome; reasons: { code: string }[] }): boolean {
  return outcome === "inconclusive" && reasons.length > 0 && reasons.every(({ code }) => code === "signoff_required");
}

/** Characters that draw nothing, or that reorder the text around them. */
const UNSEEN = String.raw`[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]`;
/** Tabs, line ends, and the selector and the joiner that emoji are made with. */
const HARMLESS = String.raw`[\t\n]|\r\n|(?<=\p{Extended_Pictographic})\uFE0F|(?<=[^\0-\x7F])\u200D\p{Extended_Pictographic}`;
const HIDDEN = new RegExp(`(?=${UNSEEN})(?!${HARMLESS}).`, "gsu");

/** Code as it really is: a character that could make it read as other code is spelled out, as in `⟨U+202E⟩`. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const digits = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return `⟨U+${digits.padStart(4, "0")}⟩`;
  });
}

/** What people call the head and the base, where they did not give a hash. */
export function branchNames({ task, subject }: { task: Task; subject: Subject }): { head?: string; base?: string } {
  if (task.kind === "bundle") return {};
  const given = { head: task.kind === "patch" ? undefined : task.head, base: task.base };
  const names = { ...(task.kind !== "finding" && task.refs) };
  for (const side of ["head", "base"] as const) {
    const ref = given[side];
    if (ref && !/^[0-9a-f]{40,64}$/.test(ref) && !subject[side]?.startsWith(ref)) names[side] = ref;
  }
  return names;
}

/** An item's message without the sentences that repeat its witness, for where that is shown beside it. */
export function messageBesideWitness({ message, witness }: Pick<SignoffItem, "message" | "witness">): string {
  return witness ? message.replace(`Before, \`${witness.call}\` ${witness.old}. Now it ${witness.new}. `, "") : message;
}

export function placeOf({ file, line }: { file?: string; line?: number }): string {
  return file && line ? `${file}:${line}` : (file ?? "");
}

/** Such as `3-5, 9`. */
export function lineRanges(lines: readonly number[]): string {
  const ranges: [first: number, last: number][] = [];
  for (const line of [...new Set(lines)].sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === line - 1) last[1] = line;
    else ranges.push([line, line]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(", ");
}

export function flakeSideOf({ side }: { side?: string }): string {
  if (side === undefined) return "";
  return side === "base" ? "flaked on the base" : "flaked on the change";
}

/** For `commandLine`. */
export function signoffCommandFor({ item }: { item: string }): string {
  return `signoff --item ${item.slice("sha256:".length).slice(0, 12)} --why "…"`;
}

/** A command to copy into a shell. An id is free text, so it is quoted, and kept from reading as a flag. */
export function commandLine(command: string, argument: string): string {
  const word = /^[\w@%+=:,./-]+$/.test(argument) ? argument : shellQuoted(argument);
  return `veto ${command} ${argument.startsWith("-") ? "-- " : ""}${word}`;
}
