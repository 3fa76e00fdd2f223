import { groupBy } from "../group.ts";
import { keyOf } from "../key.ts";
import type { Node } from "../tree.ts";
import { shapeOf } from "./shape.ts";
import { guard, SKIPPED } from "./walk/guards.ts";
import type { Fact, File, Step } from "./walk/model.ts";

export interface Lost {
  /** The place on the old side. */
  path: string;
  line: number;
  endLine: number;
  test?: string;
  text: string;
  why: string;
}

const MAX_CANDIDATES = 40;
const MAX_PAIRS = 40_000;
const MAX_STEPS = 300;
const MAX_TEXT_CHARS = 300;

interface Flaw {
  why: string;
  node?: Node;
}

function signatureOf({ key, strictness, details, guards, steps, isFloating, isAwaited }: Fact): string {
  const waits = isAwaited ? "awaited" : String(isFloating);
  return keyOf(key, [
    String(strictness),
    waits,
    ...details,
    ...guards.map((it) => it.key),
    ...steps.map(({ chain }) => chain),
  ]);
}

/** The nearest steps that lead to a fact. */
function historyOf({ steps }: Fact, limit: number): Step[] {
  const seen = new Set(steps);
  for (const step of seen) if (seen.size < limit) for (const earlier of step.earlier) seen.add(earlier);
  return [...seen];
}

/** Why `now` does not answer for `old`, which claims the same. */
function flawOf(old: Fact, now: Fact): Flaw | undefined {
  const known = new Set(old.guards.map(({ key }) => key));
  const added = now.guards.findLast(({ key }) => !known.has(key));
  if (added) return added;
  if (old.isAwaited && now.isFloating) return guard("unawaited");
  if (old.strictness & ~now.strictness || old.details.some((detail) => !now.details.includes(detail)))
    return { why: "The assertion is looser than it was." };
  const history = historyOf(old, MAX_STEPS);
  const chainOf = ({ steps }: Fact): string => steps.map(({ chain }) => chain).join();
  if (chainOf(old) === chainOf(now)) return undefined;
  if (history.length >= MAX_STEPS) return { why: "One of the statements that prepare the assertion has changed." };
  const steps = groupBy(historyOf(now, 3 * MAX_STEPS), ({ key }) => [key]);
  const missing = history.find(({ key }) => !steps.get(key)?.pop());
  return missing && { why: "A statement that prepares an assertion is gone or changed.", node: missing.node };
}

/** A skipped test promises nothing, and a helper that tests in its file call is judged where they call it. */
const promisesOf = ({ facts, declared }: File): Fact[] =>
  facts.filter(({ guards, owner }) => !guards.includes(SKIPPED) && !(owner?.isCalled && declared.size > 0));

/** Pairs each old fact with a new one that shows as much, and gives those that are left. */
function unanswered(before: Fact[], after: Fact[]): [Fact, Flaw | undefined][] {
  const twins = groupBy(after.toReversed(), (fact) => [signatureOf(fact)]);
  const repeats = groupBy(before, (fact) => [signatureOf(fact)]);
  const taken = new Set<Fact | undefined>();
  const changed = before.filter((fact) => {
    const twin = twins.get(signatureOf(fact))?.pop();
    taken.add(twin);
    return !twin;
  });
  const spare = groupBy(after.filter((fact) => !taken.has(fact)).reverse(), ({ key }) => [key]);
  const breadth = Math.min(MAX_CANDIDATES, Math.ceil(MAX_PAIRS / changed.length));
  return changed.flatMap((old): [Fact, Flaw | undefined][] => {
    const candidates = spare.get(old.key) ?? [];
    const nearest = candidates.slice(-breadth).reverse();
    const match = nearest.find((now) => !flawOf(old, now));
    if (match) candidates.splice(candidates.lastIndexOf(match), 1);
    // What another test also asserts still stands. A call that one test repeats may give something else each time.
    const same = repeats.get(signatureOf(old))?.slice(0, MAX_CANDIDATES) ?? [];
    const isRepeat =
      /\([^(]*\(|^assert .*\(/.test(old.node.text.slice(0, MAX_TEXT_CHARS)) &&
      same.some((other) => other.node !== old.node && other.test === old.test);
    if (match || (twins.has(signatureOf(old)) && !isRepeat)) return [];
    const likeliest = nearest.find((now) => now.test?.title === old.test?.title) ?? nearest[0];
    return [[old, likeliest && flawOf(old, likeliest)]];
  });
}

export function lostBetween(before: File[], after: File[]): Lost[] {
  const standing = after.flatMap(({ facts }) => facts);
  const shapes = new Set([...new Set(standing.map(({ node }) => node))].map(shapeOf));
  const lost = new Map<Node, Lost>();
  for (const [fact, flaw] of unanswered(before.flatMap(promisesOf), standing)) {
    const stands = !flaw && shapes.has(shapeOf(fact.node));
    const node = flaw?.node ?? ((stands && fact.via) || fact.node);
    const gone = fact.isCertain ? "The assertion is gone or changed." : "A check or its data is gone or changed.";
    const input = fact.via
      ? "The row or call that feeds an assertion is gone or changed."
      : "A value that the assertion reads has changed, or its test is gone.";
    const { path, line, endLine } = node;
    const text = node.text.slice(0, MAX_TEXT_CHARS).replaceAll("\r", "");
    if (!lost.has(node))
      lost.set(node, { path, line, endLine, test: fact.test?.title, text, why: flaw?.why ?? (stands ? input : gone) });
  }
  return [...lost.values()].sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}
