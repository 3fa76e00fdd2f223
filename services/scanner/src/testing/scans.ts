import { Readable } from "node:stream";
import { logFormat, scanOnce } from "../index.ts";

/** Lines of a log, from objects and from text as it stands. */
export const lines = (...entries) =>
  entries.map((entry) => `${typeof entry === "string" ? entry : JSON.stringify(entry)}\n`).join("");

export const failure = (msg, task_id, rest = {}) => ({ level: 50, time: 1_767_225_600_000, msg, task_id, ...rest });

export function scanOf({ sources = {}, ...rest } = {}, hooks = {}) {
  const defaults = { files: [], cwd: "/", stdin: Readable.from([]), format: logFormat() };
  return scanOnce({ minCount: 2, budget: 10, ...rest, sources: { ...defaults, ...sources } }, hooks);
}

/** Scans `text` as it would come down a pipe, in pieces. */
export function scanText(text, { sources = {}, pieceBytes = 65_536, ...rest } = {}) {
  const bytes = Buffer.from(text);
  const pieces = Array.from({ length: Math.ceil(bytes.length / pieceBytes) }, (_, at) =>
    bytes.subarray(at * pieceBytes, (at + 1) * pieceBytes),
  );
  return scanOf({ ...rest, sources: { ...sources, files: ["-"], stdin: Readable.from(pieces) } });
}
