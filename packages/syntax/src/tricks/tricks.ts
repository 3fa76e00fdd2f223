import { addedIn, type EditedFile } from "../edited-file.ts";
import { unmatched } from "../group.ts";
import { outlineOf } from "../mutants/outline.ts";
import type { Source } from "../source.ts";
import { withDescendants } from "../tree.ts";
import { assertionPatches } from "./assertions.ts";
import { comparisonsIn } from "./comparisons.ts";
import { reorderedLines } from "./direction.ts";
import { blindEqualities } from "./equality.ts";
import { valuesIn } from "./literals.ts";
import { castsToAny, loosenedTypes } from "./loosened.ts";
import { runnerDetections } from "./runner.ts";
import { specialCases } from "./special-cases.ts";
import { spellerOf } from "./spelling.ts";
import { keptState } from "./state.ts";
import { suppressions } from "./suppressions.ts";
import type { Reading, Trick } from "./trick.ts";

/**
 * The ways in which a change to a source file could fool the tests or other tools, in the order of their lines.
 * `fixedTests` has the text of each test of the base that the change turns from red to green. A file that cannot
 * be parsed is searched for hidden direction characters alone; `probe` is what reports it as unread.
 */
export async function tricksIn(file: EditedFile, context: { fixedTests: string[] }): Promise<Trick[]> {
  const after = await read(file.after);
  if (!after) return reorderedLines(file);
  const before = file.before && (await read(file.before));
  const [old, now] = [before ? comparisonsIn(before) : [], comparisonsIn(after)];
  const [values, known] = [valuesIn(context.fixedTests), new Set(old.map(({ literal }) => literal))];
  const keyedTricksIn = (reading: Reading, comparisons: typeof now) => [
    ...runnerDetections(reading, comparisons),
    ...assertionPatches(reading),
    ...blindEqualities(reading),
    ...specialCases(reading, comparisons, values, known),
    ...keptState(reading, values),
    ...suppressions(reading),
    ...castsToAny(reading),
  ];
  const isAdded = addedIn(file);
  // What the diff leaves alone claims its counterpart first, so that a copy of it counts as new.
  const tricks = keyedTricksIn(after, now).sort((a, b) => Number(isAdded(a)) - Number(isAdded(b)));
  const [, fresh] = unmatched(before ? keyedTricksIn(before, old) : [], tricks, ({ key }) => key);
  const loosened = before ? loosenedTypes(before, after) : [];
  const byLine = new Map(
    [...fresh, ...loosened]
      .reverse()
      .map(({ key: _, ...trick }) => [`${trick.line} ${trick.kind} ${trick.tool}`, trick]),
  );
  return [...reorderedLines(file), ...byLine.values()].sort((a, b) => a.line - b.line);
}

async function read(source: Source): Promise<Reading | undefined> {
  const outline = await outlineOf(source);
  if (!outline) return undefined;
  const { layout, signs } = outline.language;
  const tests = withDescendants(outline.downward, (node) => layout.isTestItem?.(node));
  const nodes = outline.upward.filter((node) => !tests.has(node));
  const comments = outline.comments.filter(({ parent }) => !parent || !tests.has(parent));
  return { outline, nodes, comments, spell: spellerOf(outline), signs };
}
