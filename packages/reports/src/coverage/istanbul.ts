import { z } from "zod";
import { InvalidReport } from "../limits.ts";
import { type FileLines, mark } from "./files.ts";
import { type Coverage, type Lines, ratioOf, sum } from "./measures.ts";

const count = z
  .int()
  .min(0)
  .max(2 ** 32);
const ratio = z.object({ covered: count, total: count }).refine(({ covered, total }) => covered <= total);
const summarySchema = z.object({
  total: z.object({ statements: ratio, branches: ratio, functions: ratio, lines: ratio }).partial(),
});

const hits = z.record(z.string(), z.number());
const fileSchema = z.object({
  statementMap: z.record(z.string(), z.object({ start: z.object({ line: z.number() }) })),
  s: hits,
  f: hits,
  b: z.record(z.string(), z.array(z.number())),
});

/** Reads coverage-summary.json or coverage-final.json. The rounded `pct` is never used. */
export function readIstanbul(text: string, named?: FileLines): Coverage {
  const json = parseJson(text);
  const summary = summarySchema.safeParse(json);
  if (summary.success && named) {
    throw new InvalidReport("names no lines, which `changed_lines` needs; use istanbul's `json` reporter, or lcov");
  }
  if (summary.success) return summary.data.total;
  const files = z.record(z.string(), fileSchema).safeParse(json);
  if (files.success)
    return sum(Object.entries(files.data).map(([path, file]) => coverageOfFile(file, named?.of(path))));
  throw new InvalidReport("is neither istanbul's json-summary nor its json");
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidReport("is cut off or is not JSON");
  }
}

function coverageOfFile({ statementMap, s, f, b }: z.infer<typeof fileSchema>, marked: Lines | undefined): Coverage {
  const lines = new Map<number, number>();
  for (const [id, { start }] of Object.entries(statementMap)) {
    lines.set(start.line, Math.max(lines.get(start.line) ?? 0, s[id] ?? 0));
    mark(marked, start.line, (s[id] ?? 0) > 0);
  }
  return {
    statements: ratioOf(Object.values(s)),
    branches: ratioOf(Object.values(b).flat()),
    functions: ratioOf(Object.values(f)),
    lines: ratioOf([...lines.values()]),
  };
}
