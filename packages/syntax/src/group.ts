/** An item joins the group of each of its keys. */
export function groupBy<Item>(items: Item[], keysOf: (item: Item) => string[]): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    for (const key of keysOf(item)) if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Takes each of `before` as the counterpart of at most one of `after` with its key, and gives what is left of both. */
export function unmatched<Item>(before: Item[], after: Item[], keyOf: (item: Item) => string): [Item[], Item[]] {
  const pool = groupBy(before, (item) => [keyOf(item)]);
  const fresh = after.filter((item) => pool.get(keyOf(item))?.pop() === undefined);
  return [[...pool.values()].flat(), fresh];
}
