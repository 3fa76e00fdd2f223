import type { Io } from "../../io.ts";
import { plain } from "../../terminal.ts";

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

/** A command to copy into a shell. An id is free text, so it is quoted, and kept from reading as a flag. */
export function commandLine(command: string, argument: string): string {
  const word = /^[\w@%+=:,./-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", "'\\''")}'`;
  return `veto ${command} ${argument.startsWith("-") ? "-- " : ""}${word}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
