import { type Edit, edited } from "../edit.ts";
import type { Source } from "../language.ts";
import { type Item, testItemsIn } from "./languages/rust.ts";
import { type Node, parse, textAt } from "./node.ts";

const firstOf = ({ attributes, node }: Item): Node => attributes[0] ?? node;
const textOf = (item: Item, { text }: Source): string => text.slice(firstOf(item).start, item.node.end);

/** Names the modules and `impl` blocks around a node. */
function placeOf(node: Node | undefined): string {
  if (!node) return "";
  const name = /^(mod|impl)_item$/.test(node.type)
    ? `/${textAt(node, "name")}${textAt(node, "trait")} ${textAt(node, "type")}`
    : "";
  return placeOf(node.parent) + name;
}

/** The first and last line of each item of a Rust file that exists only for tests. */
export async function testRangesOf(source: Source): Promise<[number, number][]> {
  const parsed = await parse(source);
  return parsed?.language === "rust"
    ? testItemsIn(parsed.root).map((item) => [firstOf(item).line, item.node.endLine])
    : [];
}

/** The head's code with the base's test items. Undefined if those are the head's too. */
export async function withTestsOf(base: Source, head: Source): Promise<string | undefined> {
  const [old, now] = [await parse(base), await parse(head)];
  if (old?.language !== "rust" || now?.language !== "rust") return undefined;
  const [before, after] = [testItemsIn(old.root), testItemsIn(now.root)];
  const spell = (items: Item[], source: Source): string =>
    items.map((item) => placeOf(item.node.parent) + textOf(item, source)).join();
  if (spell(before, base) === spell(after, head)) return undefined;
  const ends = new Map(
    now.nodes.filter(({ type }) => type === "declaration_list").map((list) => [placeOf(list), list.end - 1]),
  );
  const removals = after.map((item): Edit => ({ start: firstOf(item).start, end: item.node.end, text: "" }));
  // The tests of a module that is gone go to the end of the file, where they fail to build if their code is gone too.
  const additions = before.map((item): Edit => {
    const place = placeOf(item.node.parent);
    const at = (place && ends.get(place)) || head.text.length;
    return { start: at, end: at, text: `\n${textOf(item, base)}\n` };
  });
  return edited(head.text, [...removals, ...additions]);
}
