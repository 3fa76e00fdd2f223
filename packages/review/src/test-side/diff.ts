import { compareTests, languageOf, type Source, type TestDiff, testRangesOf } from "@veto/syntax";
import type { Side } from "@veto/workspace";
import type { ChangedPath } from "../repository/change.ts";
import type { Sources } from "../repository/sources.ts";
import { mayHoldTests } from "./names.ts";
import { type Renames, withRenames } from "./renames.ts";

/** Both versions of the tests in one file. */
type Pair = Record<Side, Source[]>;

/** Files are compared together up to so many characters, since all their trees are then in memory at once. */
const BATCH_CHARS = 1_000_000;

export function movesAmong(changes: readonly ChangedPath[]): Map<string, string> {
  return new Map(changes.flatMap(({ from, to }) => (from && to && from !== to ? [[from, to]] : [])));
}

/** Compares the changed test files, and the tests within the program's changed files. */
export async function diffTests(
  sources: Record<Side, Sources>,
  { tests, code }: Record<"tests" | "code", ChangedPath[]>,
  renames: Renames,
): Promise<TestDiff> {
  const textless: string[] = [];
  const whole = async (side: Side, path: string | undefined): Promise<Source[]> => {
    if (path === undefined || !languageOf(path)) return [];
    const found = await sources[side].read([path]);
    if (found.length === 0) textless.push(path);
    return found;
  };
  const inline = async (side: Side, path: string | undefined): Promise<Source[]> =>
    Promise.all((await sources[side].read(path && mayHoldTests(path) ? [path] : [])).map(onlyTestsOf));
  const pairs: Pair[] = [];
  for (const [files, read] of [
    [tests, whole],
    [code, inline],
  ] as const) {
    for (const { from, to } of files) {
      const base = await Promise.all((await read("base", from)).map((source) => withRenames(source, renames)));
      pairs.push({ base, head: await read("head", to) });
    }
  }

  const moves = movesAmong([...tests, ...code]);
  const diffs: TestDiff[] = [];
  for (const batch of await inBatches(pairs, sources)) {
    const on = (side: Side) => ({ sources: batch.flatMap((pair) => pair[side]), files: sources[side] });
    diffs.push(await compareTests(on("base"), on("head"), moves));
  }
  const lost = new Map(diffs.flatMap((diff) => diff.lost).map((it) => [`${it.path}\0${it.line}\0${it.text}`, it]));
  return {
    lost: [...lost.values()],
    renamed: diffs.flatMap(({ renamed }) => renamed),
    kept: diffs.flatMap(({ kept }) => kept),
    merged: diffs.flatMap(({ merged }) => merged),
    unread: [...new Set([...diffs.flatMap(({ unread }) => unread), ...textless])],
  };
}

const sizeOf = (pairs: Pair[]): number =>
  pairs.flatMap(({ base, head }) => [...base, ...head]).reduce((sum, { text }) => sum + text.length, 0);

/** Each batch has the helpers. An assertion that moves from one batch to another counts as lost. */
async function inBatches(pairs: Pair[], { base }: Record<Side, Sources>): Promise<Pair[][]> {
  if (sizeOf(pairs) <= BATCH_CHARS) return [pairs];
  const helpers = new Set<Pair>();
  let shared = 0;
  for (const pair of pairs) {
    const [old] = pair.base;
    const fits = shared + sizeOf([pair]) <= BATCH_CHARS / 4;
    if (!old || !fits || (await base.outline(old.path))?.tests.length !== 0) continue;
    helpers.add(pair);
    shared += sizeOf([pair]);
  }
  const batches: Pair[][] = [];
  let room = 0;
  for (const pair of pairs.filter((it) => !helpers.has(it))) {
    if (sizeOf([pair]) > room || batches.length === 0) {
      batches.push([...helpers]);
      room = BATCH_CHARS - shared;
    }
    batches.at(-1)?.push(pair);
    room -= sizeOf([pair]);
  }
  return batches;
}

/** The program's own assertions promise nothing. Its lines are blanked, so that the others keep their numbers. */
async function onlyTestsOf(source: Source): Promise<Source> {
  const lines = source.text.split("\n");
  const kept = lines.map(() => "");
  for (const [first, last] of await testRangesOf(source)) {
    for (let index = first - 1; index < last; index++) kept[index] = lines[index] ?? "";
  }
  return { path: source.path, text: kept.join("\n").trimEnd() };
}
