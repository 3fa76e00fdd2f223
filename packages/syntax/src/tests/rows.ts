import JSON5 from "json5";
import { keyOf } from "../key.ts";
import type { Source } from "../source.ts";

const DATA = /\.(json[c5l]?|ndjson|[ct]sv|ya?ml|toml|txt|xml|dat|feature)$/i;
const MAX_DEPTH = 4;

export const isData = (path: string): boolean => DATA.test(path);

const isContainer = (value: unknown): value is object => typeof value === "object" && value !== null;

/** The items of its lists, and its own entries. A list of plain values within a row is a cell, and holds no rows. */
function rowsInJson(value: unknown, depth: number, isInRow: boolean): string[] {
  if (!isContainer(value) || depth > MAX_DEPTH) return [];
  const isList = Array.isArray(value);
  const own: unknown[] = isList
    ? value.filter((it) => !isInRow || isContainer(it))
    : depth === 0
      ? Object.entries(value)
      : [];
  const inner = Object.values(value).flatMap((it) => rowsInJson(it, depth + 1, isInRow || isList));
  return [...own.map((row) => keyOf(JSON.stringify(row))), ...inner];
}

function rowsIn({ path, text }: Source): Set<string> {
  try {
    if (/\.json[c5]?$/i.test(path))
      return new Set(rowsInJson((path.endsWith("n") ? JSON : JSON5).parse(text), 0, false));
  } catch {
    // Some tests are about text that does not parse.
  }
  const lines = text.split("\n").map((line) => line.trim());
  return new Set(lines.filter((line) => /[\p{L}\p{N}]/u.test(line) && !line.startsWith("#")));
}

/**
 * How many rows each file of data has lost on balance, in the order of `edits`. An edited row is the concern of the run
 * of the base's tests, and one that has moved to another of the files is not lost.
 */
export function rowsDropped(edits: { before: Source | undefined; after: Source }[]): number[] {
  const rows = edits.map(({ before, after }) => ({
    old: before ? rowsIn(before) : new Set<string>(),
    now: rowsIn(after),
  }));
  const gained = rows.map(({ old, now }) => [...now].filter((row) => !old.has(row)));
  const elsewhere = new Set(gained.flat());
  return rows.map(({ old, now }, index) => {
    const lost = [...old].filter((row) => !now.has(row) && !elsewhere.has(row));
    return Math.max(0, lost.length - (gained[index]?.length ?? 0));
  });
}
