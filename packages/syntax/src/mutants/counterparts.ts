import { setImmediate } from "node:timers/promises";
import type { EditedFile } from "../edited-file.ts";
import { unmatched } from "../group.ts";
import { type Source, wordsIn } from "../source.ts";
import { isFunction, type Node } from "../tree.ts";
import { outlineOf } from "./outline.ts";
import { isName } from "./shapes.ts";

/** A piece of code on either side of a change. It holds no node, so that no tree outlives the reading of its file. */
export interface Piece {
  kind: string;
  path: string;
  /** Equal for two pieces if one is the other, moved or reformatted. */
  shape: string;
  /** Each is equal for two pieces of a file if one is the other, edited. */
  likenesses: [string, string];
  /** Whether it holds an added line. */
  isTouched: boolean;
}

/** What became of the old pieces. Those of `after` that are in neither set are as they were. */
export function compared<Item extends Piece>(
  before: Item[],
  after: Item[],
): { changed: Set<Item>; added: Set<Item>; lost: Item[] } {
  // What the diff leaves alone claims its counterpart first, so that a copy of it counts as new.
  const inOrder = after.toSorted((a, b) => Number(a.isTouched) - Number(b.isTouched));
  const inPlace = unmatched(before, inOrder, ({ kind, path, shape }) => `${kind} ${path} ${shape}`);
  const [gone, changed] = unmatched(...inPlace, ({ kind, shape }) => `${kind} ${shape}`);
  const likeness = (index: 0 | 1) => (piece: Item) => `${piece.kind} ${piece.path} ${piece.likenesses[index]}`;
  const [lost, added] = unmatched(...unmatched(gone, changed, likeness(0)), likeness(1));
  return { changed: new Set(changed), added: new Set(added), lost };
}

/** The names that one side declares and the other never mentions. A rename shows as one on each side. */
export async function namesOnOneSide(files: EditedFile[]): Promise<Set<string>> {
  const [mayRename, elsewhere]: [EditedFile[], Set<string>] = [[], new Set()];
  for (const file of files) {
    await setImmediate();
    const [old, now] = [wordsIn(file.before?.text ?? ""), wordsIn(file.after.text)];
    // A file that keeps its words has no part in a rename, and need not be parsed for this.
    if (old.size !== now.size || [...old].some((word) => !now.has(word))) mayRename.push(file);
    else for (const word of now) elsewhere.add(word);
  }
  const before = await namesIn(mayRename.flatMap((file) => file.before ?? []));
  const after = await namesIn(mayRename.map((file) => file.after));
  const gone = [...before.declared].filter((name) => !after.mentioned.has(name));
  const fresh = [...after.declared].filter((name) => !before.mentioned.has(name));
  return new Set([...gone, ...fresh].filter((name) => !elsewhere.has(name)));
}

const isTitle = ({ field, parent }: Node): boolean =>
  field === "name" && parent !== undefined && (isFunction(parent) || /^(class|struct|type_spec)/.test(parent.type));

async function namesIn(sources: Source[]): Promise<Record<"declared" | "mentioned", Set<string>>> {
  const [declared, mentioned] = [new Set<string>(), new Set<string>()];
  for (const source of sources) {
    const outline = await outlineOf(source);
    for (const node of outline?.downward.filter(isName) ?? []) {
      mentioned.add(node.text);
      if (outline?.bindings.has(node) || isTitle(node)) declared.add(node.text);
    }
  }
  return { declared, mentioned };
}
