import type { Manifest, Receipt, ReviewStatus } from "@veto/core";
import type { Io } from "../../io.ts";
import { plain } from "../../terminal.ts";
import type { Where } from "./account.ts";
import { note, printJson, printLines } from "./lines.ts";
import { COMMENT_BYTES, manifestAsMarkdown, pendingAsMarkdown } from "./markdown.ts";
import { faultLine, statusLine, unconfirmedLine } from "./status.ts";
import { manifestAsText } from "./text.ts";

export interface FormatFlags {
  json?: boolean;
  format?: "text" | "json" | "markdown";
}

/** Where a review is kept, which decides how its log is fetched. */
export type Origin = "local" | "fleet" | "file";

export function wantsJson({ json, format }: FormatFlags): boolean {
  return json === true || format === "json";
}

export function printReceipts(receipts: Receipt[], flags: FormatFlags, io: Io): void {
  for (const { id, state } of receipts) {
    if (wantsJson(flags)) printJson(io, { id, state });
    else printLines(io, [flags.format === "markdown" ? pendingAsMarkdown(id, state) : `${plain(id)}  ${state}`]);
  }
}

/** A review that has no result yet, with what it is doing on stderr. */
export function printPending(status: ReviewStatus, flags: FormatFlags, io: Io): void {
  if (wantsJson(flags)) printJson(io, status);
  else printReceipts([status], flags, io);
  if (wantsJson(flags) || status.attempt === undefined) return;
  for (const line of [statusLine(status), faultLine(status), unconfirmedLine(status)]) if (line) note(io, line);
}

/** Returns a function that prints one manifest after another, in the form that the flags ask for. */
export function manifestPrinter(io: Io, flags: FormatFlags, origin: Origin): (manifest: Manifest) => void {
  if (wantsJson(flags)) return (manifest) => printJson(io, manifest);
  const local = origin === "local" && io.env.VETO_URL ? " --local" : "";
  const where = origin === "file" ? undefined : local;
  if (flags.format === "markdown") return commentPrinter(io, where);
  const color = io.stdout.isTTY === true && !io.env.NO_COLOR && io.env.TERM !== "dumb";
  let gap: string[] = [];
  return (manifest) => {
    printLines(io, [...gap, ...manifestAsText(manifest, { color, where })]);
    gap = [""];
  };
}

/** However many manifests there are, together they fit one comment. */
function commentPrinter(io: Io, where: Where): (manifest: Manifest) => void {
  let room = COMMENT_BYTES;
  return (manifest) => {
    for (const line of [...manifestAsMarkdown(manifest, where), ""]) {
      if (room < 0) return;
      room -= Buffer.byteLength(line) + 1;
      printLines(
        io,
        room < 0 ? ["", "**The rest is cut, and may include rejections.** `veto list` shows every review."] : [line],
      );
    }
  };
}
