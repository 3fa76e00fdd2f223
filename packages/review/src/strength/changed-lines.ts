import { posix } from "node:path";
import type { CoverageSummary } from "@veto/core";
import { type Coverage, linesOfFile } from "@veto/reports";
import { type EditedFile, mutantsOf } from "@veto/syntax";
import type { RepositoryContext } from "../checks/check.ts";
import { isAuxiliary } from "../test-side/names.ts";

type Measured = Required<Pick<CoverageSummary[string], "head" | "uncovered">>;

const MAX_LISTED = { files: 100, lines: 500 };
const familyOf = (path: string): string => posix.extname(path).replace(/^\.[cm]?[jt]sx?$/, ".js");

/** How many of the lines of code that the change adds were run, and which were not. */
export async function coverageOfChangedLines(
  { change, testSide }: RepositoryContext,
  coverage: Coverage,
): Promise<Measured> {
  const measured: Measured = { head: { covered: 0, total: 0 }, uncovered: [] };
  const families = new Set([...(coverage.files?.keys() ?? [])].map(familyOf));
  const tests = new Set((await testSide.split()).tests);
  for (const changed of change.changes) {
    const { to } = changed;
    if (to === undefined || tests.has(changed) || !families.has(familyOf(to))) continue;
    const [known, file] = [linesOfFile(coverage, to, change.sources.head.paths), await change.edited(changed)];
    // Many tools leave out a file that no test loads.
    const lines = known
      ? [...file.added].filter((line) => known.has(line))
      : isAuxiliary(to)
        ? []
        : await linesInFunctions(file);
    const uncovered = lines.filter((line) => !known?.get(line));
    measured.head.total += lines.length;
    measured.head.covered += lines.length - uncovered.length;
    if (uncovered.length > 0 && measured.uncovered.length < MAX_LISTED.files) {
      measured.uncovered.push({ file: to, lines: uncovered.slice(0, MAX_LISTED.lines) });
    }
  }
  return measured;
}

async function linesInFunctions(file: EditedFile): Promise<number[]> {
  const functions = (await mutantsOf([file], "")).filter(({ kind }) => kind === "function");
  const texts = file.after.text.split("\n");
  const inFunctions = new Set(
    functions.flatMap(({ line, endLine }) => Array.from({ length: endLine - line + 1 }, (_, index) => line + index)),
  );
  return [...file.added].filter((line) => inFunctions.has(line) && /^\s*[\w$@(["'`]/.test(texts[line - 1] ?? ""));
}
