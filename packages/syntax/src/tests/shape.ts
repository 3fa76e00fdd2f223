import type { Node } from "./node.ts";

const MAX_SHAPE_CHARS = 2000;

/** The text of a node without its layout, which stays the same when a value that it reads changes. */
export const shapeOf = ({ text }: Node): string =>
  text
    .slice(0, MAX_SHAPE_CHARS)
    .replace(/[\s;,{}()]+/g, "")
    .replace(/["`]/g, "'");

export function groupBy<Item>(items: Item[], keysOf: (item: Item) => string[]): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items)
    for (const key of keysOf(item)) {
      const group = groups.get(key) ?? [];
      group.push(item);
      groups.set(key, group);
    }
  return groups;
}
