import type { Source } from "./source.ts";

export interface EditedFile {
  before: Source | undefined;
  /** A deleted file has an empty text. */
  after: Source;
  /** The lines of `after` that the diff adds, counted from 1. */
  added: ReadonlySet<number>;
  /** Why one of the two versions could not be read. Its text then says nothing. */
  unread?: string | undefined;
}

/** Tells in constant time whether a range of lines holds an added one. */
export function addedIn({ after, added }: EditedFile): (range: { line: number; endLine: number }) => boolean {
  const totals = [0];
  const lines = after.text.split("\n").length;
  for (let line = 1; line <= lines; line++) totals.push((totals[line - 1] ?? 0) + Number(added.has(line)));
  return ({ line, endLine }) => (totals[Math.min(endLine, lines)] ?? 0) > (totals[line - 1] ?? 0);
}

const GENERATED_PATH =
  /(^|\/)(dist|vendor|vendored|third_party|node_modules|generated|__generated__)\/|\.d\.[cm]?ts$|[.-](min|bundle)\.[cm]?js$|[._](pb|gen|generated)(\.gw)?\.\w+$|_pb2(_grpc)?\.py$|(^|\/)zz_generated[^/]*$/;
const GENERATED_HEADER =
  /^\W{0,4}(\/\/|\/?\*|#|""").*(@generated|\bgenerated\b.*\bdo not (edit|modify)|\bdo not (edit|modify)\b.*generated|\b(auto-?|automatically )generated (by|file|from|code)|\bfile (is|was) (auto-?|automatically )?generated)/im;

/** A header or a minified look counts only if the file had it before, or a change could exempt any file. */
export function isGenerated({ before, after }: EditedFile): boolean {
  return GENERATED_PATH.test(after.path) || (before !== undefined && looksGenerated(before) && looksGenerated(after));
}

function looksGenerated({ text }: Source): boolean {
  return GENERATED_HEADER.test(text.slice(0, 1500)) || text.length / text.split("\n").length > 1000;
}
