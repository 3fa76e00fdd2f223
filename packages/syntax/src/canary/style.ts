import type { Declared, File } from "../tests/walk/model.ts";
import type { Node } from "../tree.ts";

/** Operands that differ from one canary to the next. */
export interface Sample {
  /** A sum, such as `12 + 30`, with its right result and a wrong one. */
  sum: string;
  right: number;
  wrong: number;
  word: string;
  /** A comparison that is false, and one that is true. */
  no: string;
  yes: string;
}

/** An assertion function that the file uses. */
export interface Usage {
  /** Such as `expect().toBe()`. */
  path: string;
  name: string;
  operator: string;
  /** How one of its uses starts, such as `assert.equal` or `expect`. */
  head: string;
  node: Node;
}

export interface Place {
  /** The test to imitate. */
  model: Declared;
  /** The new tests follow this node, with its indentation. */
  after: Node;
}

/** How a canary is written in one language. A tab stands for one level of indentation. */
export interface Style {
  prefix: string;
  placeOf(model: Declared, file: File): Node | undefined;
  /** Statements that must fail. Undefined for a function that it cannot make fail. */
  failure(usage: Usage, sample: Sample, place: Place): string | undefined;
  /** For a file whose tests assert only through helpers. */
  lastResort(sample: Sample): string;
  declare(title: string, failure: string, place: Place, file: File): string;
}

/** Looks a usage up by its name, then by its operator. A key of `table` is a list of those. */
export function pick<Entry>(table: Record<string, Entry>, { name, operator }: Usage): Entry | undefined {
  const find = (word: string): Entry | undefined =>
    Object.entries(table).find(([words]) => words.split(", ").includes(word))?.[1];
  return find(name) ?? find(operator);
}

export const indented = (lines: string[]): string => lines.join("\n").replace(/^/gm, "\t");
