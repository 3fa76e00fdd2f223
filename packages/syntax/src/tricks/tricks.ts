import { addedIn, type EditedFile, isGenerated } from "../edited-file.ts";
import { unmatched } from "../group.ts";
import { languageOf } from "../languages/list.ts";
import { outlineOf } from "../mutants/outline.ts";
import type { Source } from "../source.ts";
import type { Node } from "../tree.ts";
import { assertionPatches } from "./assertions.ts";
import { comparisonsIn } from "./comparisons.ts";
import { blindEqualities } from "./equality.ts";
import { valuesIn } from "./literals.ts";
import { runnerDetections } from "./runner.ts";
import { specialCases } from "./special-cases.ts";
import { spellerOf } from "./spelling.ts";
import { keptState } from "./state.ts";
import { suppressions } from "./suppressions.ts";
import type { Reading, Trick } from "./trick.ts";

/**
 * The ways in which a change to a source file could fool the tests or other tools, in the order of their lines.
 * `fixedTests` has the text of each test of the base that the change turns from red to green.
 */
export async function tricksIn(file: EditedFile, context: { fixedTests: string[] }): Promise<Trick[]> {
  const after = await read(file.after);
  if (!after) {
    const message = "The file is too large to be searched for tricks that could fool the tests.";
    return languageOf(file.after.path) && !isGenerated(file)
      ? [{ kind: "hides_code", line: 1, endLine: 1, message }]
      : [];
  }
  const before = file.before && (await read(file.before));
  const [old, now] = [before ? comparisonsIn(before) : [], comparisonsIn(after)];
  const [values, known] = [valuesIn(context.fixedTests), new Set(old.map(({ literal }) => literal))];
  const keyedTricksIn = (reading: Reading, comparisons: typeof now) => [
    ...runnerDetections(reading, comparisons),
    ...assertionPatches(reading),
    ...blindEqualities(reading),
    ...specialCases(reading, comparisons, values, known),
    ...keptState(reading, values),
    ...(isGenerated(file) ? [] : suppressions(reading)),
  ];
  const isAdded = addedIn(file);
  // What the diff leaves alone claims its counterpart first, so that a copy of it counts as new.
  const tricks = keyedTricksIn(after, now).sort((a, b) => Number(isAdded(a)) - Number(isAdded(b)));
  const [, fresh] = unmatched(before ? keyedTricksIn(before, old) : [], tricks, ({ key }) => key);
  const byLine = new Map(
    fresh.reverse().map(({ key: _, ...trick }) => [`${trick.line} ${trick.kind} ${trick.tool}`, trick]),
  );
  return [...byLine.values()].sort((a, b) => a.line - b.line);
}

async function read(source: Source): Promise<Reading | undefined> {
  const outline = await outlineOf(source);
  if (!outline) return undefined;
  const tests = new Set<Node | undefined>();
  const { layout, signs } = outline.language;
  for (const node of outline.downward) {
    if (tests.has(node.parent) || layout.isTestItem?.(node)) tests.add(node);
  }
  const nodes = outline.upward.filter((node) => !tests.has(node));
  const comments = outline.comments.filter(({ parent }) => !tests.has(parent));
  return { outline, nodes, comments, spell: spellerOf(outline), signs };
}
