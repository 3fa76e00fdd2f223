import { type Edit, edited } from "../edit.ts";
import { pathTo } from "../functions.ts";
import { type Parsed, parse } from "../parse.ts";
import type { Source } from "../source.ts";
import { itemsWhere, marksBefore, type Node } from "../tree.ts";

const firstOf = (item: Node): Node => marksBefore(item)[0] ?? item;
const textOf = (item: Node): string => firstOf(item).through(item);
const placeOf = (node: Node): string => pathTo(node).join("/");

/** The items of a program's file that exist only for tests, also those inside its modules. */
function testItemsIn({ root, language }: Parsed): Node[] {
  const { isTestItem } = language.layout;
  if (!isTestItem) return [];
  return isTestItem(root) ? [root] : itemsWhere(root, isTestItem);
}

/** The first and last line of each item of a program's file that exists only for tests. */
export async function testRangesOf(source: Source): Promise<[number, number][]> {
  const parsed = await parse(source);
  return parsed ? testItemsIn(parsed).map((item) => [firstOf(item).line, item.endLine]) : [];
}

/** The head's code with the base's test items. Undefined if those are the head's too. */
export async function withTestsOf(base: Source, head: Source): Promise<string | undefined> {
  const [old, now] = [await parse(base), await parse(head)];
  if (!old || !now) return undefined;
  const [before, after] = [testItemsIn(old), testItemsIn(now)];
  const spell = (items: Node[]): string => items.map((item) => placeOf(item) + textOf(item)).join();
  if (spell(before) === spell(after)) return undefined;
  const bodies = now.downward.filter(({ field, parent }) => field === "body" && parent?.role === "class");
  const ends = new Map(bodies.map((body) => [placeOf(body), body.end - 1]));
  const removals = after.map((item): Edit => ({ start: firstOf(item).start, end: item.end, text: "" }));
  // The tests of a module that is gone go to the end of the file, where they fail to build if their code is gone too.
  const additions = before.map((item): Edit => {
    const at = ends.get(placeOf(item)) ?? head.text.length;
    return { start: at, end: at, text: `\n${textOf(item)}\n` };
  });
  return edited(head.text, [...removals, ...additions]);
}
