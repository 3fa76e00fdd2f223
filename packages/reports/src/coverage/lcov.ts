import { InvalidReport } from "../limits.ts";
import { linesOf } from "../lines.ts";
import { type FileLines, mark } from "./files.ts";
import { type Coverage, ratioOf, sum } from "./measures.ts";

/** Hits by item. A file may have several records, which add up. */
type FileHits = Partial<Record<"lines" | "branches" | "functions", Map<string, number>>>;

const ITEMS = [
  ["lines", /^DA:(?<item>\d+),(?<hits>-?\d[\d.e+]*)(,[^,]*)?$/],
  ["branches", /^BRDA:(?<item>.+),(?<hits>-|\d[\d.e+]*)$/],
  ["functions", /^FNDA:(?<hits>\d[\d.e+]*),(?<item>.*)$/],
  ["functions", /^FNA:(?<item>\d+),(?<hits>\d[\d.e+]*),/],
] as const;

/** Counts the items themselves, not the totals that a record claims. The format knows lines, not statements. */
export function readLcov(text: string, named?: FileLines): Coverage {
  const files = new Map<string, FileHits>();
  let file: FileHits | undefined;
  let namesSeen = new Map<string, number>();
  for (const written of linesOf(text)) {
    const line = written.trimStart();
    if (line.startsWith("SF:")) {
      if (file) throw new InvalidReport("is cut off: a record has no end_of_record");
      file = files.get(line) ?? {};
      files.set(line, file);
      namesSeen = new Map();
    } else if (line === "end_of_record") file = undefined;
    else if (file && line.startsWith("BRF:")) file.branches ??= new Map();
    else if (file && line.startsWith("FNF:")) file.functions ??= new Map();
    else if (/^(DA|BRDA|FNDA|FNA):/.test(line)) addItem(line, file, namesSeen);
  }
  if (file) throw new InvalidReport("is cut off: a record has no end_of_record");
  for (const [heading, { lines }] of named ? files : []) {
    const marked = named?.of(heading.slice("SF:".length).trim());
    for (const [item, hits] of lines ?? []) mark(marked, Number(item.split(",")[1]), hits > 0);
  }
  return sum([...files.values()].map(coverageOfFile));
}

function addItem(line: string, file: FileHits | undefined, namesSeen: Map<string, number>): void {
  for (const [measure, pattern] of ITEMS) {
    const { item: name, hits } = pattern.exec(line)?.groups ?? {};
    if (!file || name === undefined) continue;
    // Two functions of one file can share a name, as constructors do.
    const nth = line.startsWith("FNDA") ? (namesSeen.get(name) ?? 0) + 1 : 0;
    if (nth > 0) namesSeen.set(name, nth);
    const item = `${nth},${name}`;
    file[measure] ??= new Map();
    file[measure].set(item, Math.max(file[measure].get(item) ?? 0, Number(hits) || 0));
    return;
  }
  throw new InvalidReport(`is not lcov, at "${line.slice(0, 40)}"`);
}

function coverageOfFile(file: FileHits): Coverage {
  const [lines, branches, functions] = [file.lines, file.branches, file.functions].map(
    (hits) => hits && ratioOf([...hits.values()]),
  );
  return { statements: lines, lines, branches, functions };
}
