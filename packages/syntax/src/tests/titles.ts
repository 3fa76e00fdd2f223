import { groupBy } from "../group.ts";
import type { Lost } from "./lost.ts";
import { shapeOf } from "./shape.ts";
import type { Declared, File } from "./walk/model.ts";

export interface Rename {
  from: string;
  to: string;
}

const KEPT_SHARE = 0.7;
const MAX_CANDIDATES = 20;
const PLACEHOLDER = /\$\{[^}]*\}|%[a-z#]|\$[\w.]+|\{\w*\}|["'`]\s*\+[^+]*(?:\+\s*["'`])?|^["'`]|["'`]$/;

interface Body {
  declared: Declared;
  /** Each statement is known by what it means and by how it is written. */
  statements: string[][];
  marks: Set<string>;
}

function bodiesIn(files: File[]): Body[] {
  return files.flatMap((file) =>
    [...file.declared.values()].map((declared) => {
      const statements = [...declared.statements].map(([node, key]) => [key, shapeOf(node)]);
      return { declared, statements, marks: new Set(statements.flat()) };
    }),
  );
}

/** How much of `old` is in `now`. An empty body shows nothing. */
function shareOf({ declared, statements }: Body, now: Body): number {
  if (declared.isSuite !== now.declared.isSuite || statements.length === 0) return 0;
  return statements.filter((marks) => marks.some((mark) => now.marks.has(mark))).length / statements.length;
}

/** The literal parts in which two titles with the same placeholders differ. */
function partsOf({ from, to }: Rename): Rename[] {
  const [before = [], after = []] = [from, to].map((title) => title.slice(0, 1000).split(PLACEHOLDER));
  if (before.length === 1 || before.length !== after.length) return [];
  const pairs = before.map((part, index) => ({ from: part.trim(), to: after[index]?.trim() ?? "" }));
  return pairs.filter((pair) => pair.from !== pair.to && pair.from !== "");
}

/** Each new test answers for one old one at most: first for its namesake, then for any that is gone. */
export function titlesBetween(before: File[], after: File[]): { renamed: Rename[]; kept: string[] } {
  const fresh = new Set(bodiesIn(after));
  const kept = new Set<string>();
  const take = (old: Body, lists: Body[][]): Body | undefined => {
    for (const list of lists) while (list.length > 0 && !fresh.has(list.at(-1) ?? old)) list.pop();
    const shortest = lists.filter(({ length }) => length > 0).sort((a, b) => a.length - b.length);
    const candidates = new Set(
      shortest.slice(0, MAX_CANDIDATES).flatMap((list) => list.slice(-MAX_CANDIDATES).reverse()),
    );
    const scored = [...candidates].filter((now) => fresh.has(now)).map((now) => ({ now, share: shareOf(old, now) }));
    const [best] = scored.sort((a, b) => b.share - a.share);
    if (!best || best.share < KEPT_SHARE) return undefined;
    fresh.delete(best.now);
    kept.add(best.now.declared.title);
    return best.now;
  };
  const bodies = bodiesIn(before);
  const namesakes = groupBy([...fresh].reverse(), ({ declared }) => [declared.title]);
  const counts = new Map([...namesakes].map(([title, { length }]) => [title, length]));
  const oldCounts = groupBy(bodies, ({ declared }) => [declared.title]);
  const growthOf = ({ declared: { title } }: Body): number =>
    (counts.get(title) ?? 0) - (oldCounts.get(title)?.length ?? 0);
  const gone = bodies.filter((old) => !take(old, [namesakes.get(old.declared.title) ?? []]) && growthOf(old) < 0);
  const byMark = groupBy([...fresh].filter((now) => growthOf(now) > 0).reverse(), ({ marks }) => [...marks]);
  const renames = gone.flatMap((old) => {
    const now = take(
      old,
      [...old.marks].map((mark) => byMark.get(mark) ?? []),
    );
    return now ? [{ from: old.declared.title, to: now.declared.title }] : [];
  });
  const distinct = new Map(renames.flatMap((it) => [it, ...partsOf(it)]).map((it) => [JSON.stringify(it), it]));
  return { renamed: [...distinct.values()], kept: [...kept] };
}

/** The parts of a title that are written as they are in every name that a runner makes of it. */
export const literalParts = (title: string): string[] =>
  title
    .slice(0, 1000)
    .split(PLACEHOLDER)
    .map((part) => part.trim());

/** The old tests that have lost no assertion, and all of whose assertions are now fed by rows. */
export function mergedBetween(before: File[], after: File[], lost: Lost[]): { from: string; into: string[] }[] {
  const weakened = new Set(lost.map(({ test }) => test));
  const rows = new Map(
    after.flatMap(({ facts }) => facts).flatMap(({ key, via, test }) => (via && test ? [[key, test.title]] : [])),
  );
  const byTitle = groupBy(
    before.flatMap(({ facts }) => facts),
    ({ test }) => (test && !test.isSuite ? [test.title] : []),
  );
  return [...byTitle].flatMap(([from, facts]) => {
    const into = facts.flatMap(({ key }) => rows.get(key) ?? []);
    return into.length === facts.length && !weakened.has(from) ? { from, into: [...new Set(into)] } : [];
  });
}
