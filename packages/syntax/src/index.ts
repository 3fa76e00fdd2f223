export type { Block } from "./blocks/block.ts";
export { blocksRun, type Probed, probe } from "./blocks/blocks.ts";
export { linesOutsideCode, whyCodeIsInert } from "./blocks/inert.ts";
export { type Canary, plantCanary } from "./canary/plant.ts";
export { type Edit, edited } from "./edit.ts";
export type { EditedFile } from "./edited-file.ts";
export { decode, type Encoding, encode, UTF8 } from "./encoding.ts";
export { functionsIn, type NamedFunction, pathTo } from "./functions.ts";
export { groupBy } from "./group.ts";
export type { Harness, HarnessFile, Part } from "./harness/harness.ts";
export { withoutLayout } from "./harness/tools.ts";
export { followRenames, renamesIn, usesAny } from "./imports/renames.ts";
export { entryFilesFor, followMoves, resolveImports } from "./imports/resolve.ts";
export type { Language, Layout } from "./languages/language.ts";
export { LANGUAGES, languageOf } from "./languages/list.ts";
export { type Mutant, mutantsOf } from "./mutants/mutants.ts";
export { MUTANT_VARIABLE, withSwitches } from "./mutants/switches.ts";
export { type Parsed, parse } from "./parse.ts";
export { placesIn } from "./places.ts";
export type { Files, Readable, Source } from "./source.ts";
export { compareTests, type TestDiff } from "./tests/compare.ts";
export { type Doctests, lostExamples } from "./tests/examples.ts";
export { testRangesOf, withTestsOf } from "./tests/inline.ts";
export type { Lost } from "./tests/lost.ts";
export { type Outline, type OutlinedTest, outlineOf } from "./tests/outline.ts";
export { isData, rowsDropped } from "./tests/rows.ts";
export { literalParts } from "./tests/titles.ts";
export {
  ancestorsOf,
  child,
  isFunction,
  type Node,
  operationOf,
  type Role,
  statementsOf,
  type Tree,
  textAt,
  unwrapped,
} from "./tree.ts";
export { reorderedLines } from "./tricks/direction.ts";
export type { Trick } from "./tricks/trick.ts";
export { tricksIn } from "./tricks/tricks.ts";
export { WordIndex } from "./word-index.ts";
