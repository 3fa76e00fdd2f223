import { InvalidReport } from "../limits.ts";
import { linesOf } from "../lines.ts";
import { type FileLines, mark } from "./files.ts";
import { type Coverage, type Lines, sum } from "./measures.ts";

const BLOCK =
  /^(?<file>.+):(?<span>(?<first>\d{1,7})\.\d+,(?<last>\d{1,7})\.(?<column>\d+)) (?<size>\d{1,9}) (?<hits>\d+)$/;
/** A block takes a few bytes to write, however many lines it spans. */
const MOST_LINES = 10_000_000;

interface Block {
  first: number;
  last: number;
  statements: number;
  isCovered: boolean;
}

/** Reads the profile of `go test -coverprofile`. A block is listed once for each package whose tests could reach it. */
export function readGoProfile(text: string, named?: FileLines): Coverage {
  if (!/^\s*mode: \w+/.test(text)) throw new InvalidReport("does not start with `mode:`, as Go's cover profile does");
  const files = new Map<string, Map<string, Block>>();
  let spanned = 0;
  for (const line of linesOf(text)) {
    if (line === "" || line.trimStart().startsWith("mode: ")) continue;
    const { file, span = "", first, last, column, size, hits } = BLOCK.exec(line)?.groups ?? {};
    if (file === undefined)
      throw new InvalidReport(`is cut off or is not Go's cover profile, at "${line.slice(0, 40)}"`);
    const blocks = files.get(file) ?? new Map<string, Block>();
    files.set(file, blocks);
    const earlier = blocks.get(span);
    // A block that ends in a line's first column holds nothing of that line.
    const end = Number(last) - Number(column === "1");
    if (!earlier) spanned += Math.max(0, end - Number(first));
    if (spanned > MOST_LINES) throw new InvalidReport(`spans more than ${MOST_LINES} lines`);
    const isCovered = Number(hits) > 0 || earlier?.isCovered === true;
    blocks.set(span, { first: Number(first), last: end, statements: Number(size), isCovered });
  }
  return sum(
    [...files].map(([file, blocks]) => coverageOfFile([...blocks.values()], named?.of(file, "import") ?? new Map())),
  );
}

function coverageOfFile(blocks: Block[], lines: Lines): Coverage {
  const statements = { covered: 0, total: 0 };
  for (const { first, last, statements: count, isCovered } of blocks) {
    statements.total += count;
    statements.covered += isCovered ? count : 0;
    for (let line = first; line <= last && count > 0; line++) mark(lines, line, isCovered);
  }
  return { statements, lines: { covered: [...lines.values()].filter(Boolean).length, total: lines.size } };
}
