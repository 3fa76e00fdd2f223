import { visible } from "@veto/core";
import type { Io } from "../../io.ts";
import { plain } from "../../terminal.ts";

export { commandLine } from "@veto/core";

export function printLines(io: Io, lines: string[]): void {
  io.stdout.write(lines.map((line) => `${line}\n`).join(""));
}

export function printJson(io: Io, value: unknown): void {
  io.stdout.write(`${JSON.stringify(value)}\n`);
}

/** A remark for the person at the terminal, kept out of what a script reads. */
export function note(io: Io, text: string): void {
  io.stderr.write(`${plain(text)}\n`);
}

/** Users' text after a label. Its later lines are indented, so that none can pass for a line of Veto's own. */
export function hanging(label: string, text: string, indent = label.length): string {
  return label + plain(text.trim().replaceAll("\r\n", "\n")).replaceAll("\n", `\n${" ".repeat(indent)}`);
}

/** The start of users' text, on one line. */
export function oneLine(text: string, maxLength = 200): string {
  const line = plain(text.replace(/\s+/g, " ").trim());
  return line.length > maxLength ? `${line.slice(0, maxLength - 1).replace(/\p{Cs}$/u, "")}…` : line;
}

/** The lines of a log or a diff, with their indentation, made harmless. */
export function excerptLines(excerpt: string | undefined): string[] {
  return excerpt?.trim() ? plain(visible(excerpt.trimEnd().replaceAll("\r\n", "\n"))).split("\n") : [];
}

/** Columns that line up. The first row is the heading. */
export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell)));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
