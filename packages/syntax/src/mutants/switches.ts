// Puts several mutants into one source, where a variable of the environment turns one of them on.
import { edited } from "../edit.ts";
import { parse } from "../parse.ts";
import type { Source } from "../source.ts";
import type { Node } from "../tree.ts";
import type { Mutant } from "./mutants.ts";

export const MUTANT_VARIABLE = "VETO_MUTANT";

/** A call of `super` and a directive have to stand in the body itself, and not in a block within it. */
const MUST_STAY = /\bsuper\s*\(|^\{\s*["']use /;

/** `Object(…)` has the type `any`, and bundlers leave it alone. */
const isOn = (id: string): string =>
  `globalThis.Object(globalThis.Object(globalThis.Object(globalThis).process).env).${MUTANT_VARIABLE} === "${id}"`;

/**
 * The outermost function around a mutant gets one copy of its body for that mutant, so mutants may overlap. `switched`
 * has the ids of those that found a place, which only those in JavaScript and TypeScript can.
 */
export async function withSwitches(
  source: Source,
  mutants: ReadonlyMap<string, Mutant>,
): Promise<{ text: string; switched: string[] }> {
  const tree = await parse(source);
  const nodes = tree?.language.name === "javascript" ? tree.downward : [];
  const bodies = nodes.flatMap((node) => (node.role === "function" && !node.scope ? (node.get("body") ?? []) : []));
  const switched: string[] = [];
  const edits = bodies.flatMap((body) => {
    const copies = [...mutants].flatMap(([id, mutant]) => {
      const text = copyOf(body, mutant);
      return text === undefined ? [] : { id, text };
    });
    switched.push(...copies.map(({ id }) => id));
    return copies.length > 0 ? { start: body.start, end: body.end, text: choosing(body, copies) } : [];
  });
  return { text: edited(source.text, edits), switched };
}

function copyOf(body: Node, { start, end, replacement }: Mutant): string | undefined {
  if (start < body.start || end > body.end || MUST_STAY.test(body.text)) return undefined;
  const text = edited(body.text, [{ start: start - body.start, end: end - body.start, text: replacement }]);
  return text.startsWith("{") === body.text.startsWith("{") ? text : undefined;
}

function choosing({ text: own }: Node, copies: { id: string; text: string }[]): string {
  if (own.startsWith("{"))
    return `{ ${copies.map(({ id, text }) => `if (${isOn(id)}) ${text} else `).join("")}${own} }`;
  return `(${copies.map(({ id, text }) => `${isOn(id)} ? (${text}) : `).join("")}(${own}))`;
}
