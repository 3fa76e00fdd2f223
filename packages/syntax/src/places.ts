import { callbackLabel, labelOf } from "./functions.ts";
import { parse } from "./parse.ts";
import type { Source } from "./source.ts";
import type { Node } from "./tree.ts";

/** A part of a file that holds lines: a function, a test, a section, a key or a step. */
interface Holder {
  label: string;
  parent: Holder | undefined;
}

const MAX_LABEL_CHARS = 200;
const MAX_DEPTH = 50;

/** Says where in a file a line is, in words that stay the same when other lines come and go. */
export async function placesIn(source: Source): Promise<(line: number) => string[]> {
  const parsed = await parse(source);
  const byLine = holdersByIndentation(source.text);
  if (parsed) placeInCode([...parsed.downward, ...parsed.comments], byLine);
  return (line) => {
    const labels: string[] = [];
    for (let holder = byLine[line]; holder && labels.length < MAX_DEPTH; holder = holder.parent) {
      labels.unshift(holder.label);
    }
    return labels;
  };
}

/** Holders of one name in one place, such as overloads, are told apart by their order. */
function numberNamesakes(holders: Holder[]): void {
  const counts = new Map<Holder | undefined, Map<string, number>>();
  for (const holder of holders) {
    const siblings = counts.get(holder.parent) ?? new Map<string, number>();
    const count = (siblings.get(holder.label) ?? 0) + 1;
    counts.set(holder.parent, siblings.set(holder.label, count));
    if (count > 1) holder.label += ` (${count})`;
  }
}

/** Code is placed by its tree, since its indentation may say anything. */
function placeInCode(nodes: Node[], byLine: (Holder | undefined)[]): void {
  const around = new Map<Node | undefined, Holder | undefined>();
  const holders: Holder[] = [];
  for (const node of nodes) {
    const parent = around.get(node.parent);
    const label = labelOf(node) ?? callbackLabel(node);
    const holder = label === undefined ? parent : { label, parent };
    if (holder && holder !== parent) holders.push(holder);
    around.set(node, holder);
    if (node.children.length === 0) byLine.fill(holder, node.line, node.endLine + 1);
  }
  numberNamesakes(holders);
}

const SECTION = /^\[.*\]\s*$/;
const STEP_KEY = /^(?:- +)?((?:id|name|uses|run|script|image):[^@]*)/;

/** A line is held by those above it that are indented less, and by its `[section]`. */
function holdersByIndentation(text: string): (Holder | undefined)[] {
  const byLine: (Holder | undefined)[] = [undefined];
  const holders: Holder[] = [];
  const open: { holder: Holder; indent: number; isItem: boolean }[] = [];
  for (const line of text.split("\n")) {
    const content = line.trim().slice(0, MAX_LABEL_CHARS);
    if (content === "" || content.startsWith("#")) {
      byLine.push(open.at(-1)?.holder.parent);
      continue;
    }
    const isItem = /^-( |$)/.test(content);
    // YAML lets the items of a list stand right below their key.
    const indent = SECTION.test(line) ? -1 : line.search(/\S/) + (isItem ? 0.5 : 0);
    while ((open.at(-1)?.indent ?? -2) >= indent) open.pop();
    const above = open.at(-1);
    // A step is known by what it runs, whichever of its keys comes first.
    const key = STEP_KEY.exec(content)?.[1];
    if (key && above?.isItem && !isItem) above.holder.label += ` ${key}`;
    const holder = { label: isItem ? `- ${key ?? content}` : content, parent: above?.holder };
    holders.push(holder);
    open.push({ holder, indent, isItem });
    byLine.push(isItem ? holder : holder.parent);
  }
  numberNamesakes(holders);
  return byLine;
}
