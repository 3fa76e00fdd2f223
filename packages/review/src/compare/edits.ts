import type { Side } from "@veto/workspace";
import type { Trees } from "../repository/change.ts";
import { type Declaration, declarationsIn, isSameTest } from "./declarations.ts";

/** What the sources say became of titles and files. */
export interface Edits {
  /** From an old title, path or Python module to what it may be called now. */
  renamed: Map<string, string[]>;
  /** The titles, as they are now, of the tests and suites whose body lives on. */
  surviving: Set<string>;
}

const SOURCE = /\.([cm]?[jt]sx?|py)$/;
const MAX_SOURCE_BYTES = 4 * 1024 * 1024;
const MAX_FILES = 500;
const MAX_BODY_CHARS = 16 * 1024 * 1024;
const BODY_OVERHEAD = 500;
const MAX_COMPARISONS = 200_000;

export const moduleOf = (path: string): string => path.replace(/\.py$/, "").replaceAll("/", ".");

/** Past its limits it finds less, so that a rename reads as a removal and never the other way round. */
export async function findEdits(trees: Trees): Promise<Edits> {
  const edits: Edits = { renamed: new Map(), surviving: new Set() };
  const rename = (from: string, to: string): void => {
    edits.renamed.set(from, [...new Set(edits.renamed.get(from)).add(to)]);
  };
  for (const { from, to } of trees.changes) {
    if (from === undefined || to === undefined || from === to) continue;
    rename(from, to);
    if (from.endsWith(".py")) rename(moduleOf(from), moduleOf(to));
  }

  const [before, after] = [await declarationsOn("base", trees), await declarationsOn("head", trees)];
  let comparisons = 0;
  const lives = (old: Declaration, candidates: Declaration[]): boolean =>
    candidates.some((candidate) => comparisons++ < MAX_COMPARISONS && isSameTest(old, candidate));
  const fresh = [...after].filter(([title, declarations]) => declarations.length > (before.get(title)?.length ?? 0));
  for (const [title, declarations] of before) {
    const namesakes = after.get(title) ?? [];
    const gone = declarations.filter((old) => !lives(old, namesakes));
    if (gone.length < declarations.length) edits.surviving.add(title);
    if (namesakes.length >= declarations.length) continue;
    for (const [newTitle, candidates] of comparisons < MAX_COMPARISONS ? fresh : []) {
      if (!gone.some((old) => lives(old, candidates))) continue;
      rename(title, newTitle);
      edits.surviving.add(newTitle);
    }
  }
  return edits;
}

/** By title, from the changed files that look like tests. */
async function declarationsOn(side: Side, trees: Trees): Promise<Map<string, Declaration[]>> {
  const paths = trees.changes
    .flatMap(({ from, to }) => (side === "base" ? from : to) ?? [])
    .filter((path) => SOURCE.test(path) && /test|spec/i.test(path));
  const byTitle = new Map<string, Declaration[]>();
  let bytes = 0;
  let bodyChars = 0;
  for (const path of paths.slice(0, MAX_FILES)) {
    const source = await trees.read(side, path);
    bytes += source?.length ?? 0;
    if (bytes > MAX_SOURCE_BYTES) break;
    for (const declaration of declarationsIn(new TextDecoder().decode(source))) {
      // Nested bodies are read again for each level, so they count apart from their files.
      bodyChars += BODY_OVERHEAD + declaration.chars;
      if (bodyChars > MAX_BODY_CHARS) return byTitle;
      const namesakes = byTitle.get(declaration.title) ?? [];
      namesakes.push(declaration);
      byTitle.set(declaration.title, namesakes);
    }
  }
  return byTitle;
}
