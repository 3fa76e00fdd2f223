import { entriesNotIn, entryAt, isAttributeFile, MODES, type Tree } from "@veto/git";
import type { Edits } from "./edits.ts";
import type { Reads } from "./reads.ts";

/** Files that no tree holds, such as those of .git and what a build wrote. Each has a text that stands for its content. */
export type Listing = ReadonlyMap<string, string>;

const PLAIN_FILES: string[] = [MODES.file, MODES.executable];

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** The folders above a path of the tree, the nearest first. The last is the root, "". */
export function* foldersAbove(path: string): Generator<string> {
  for (let folder = path; folder !== ""; ) {
    folder = parentOf(folder);
    yield folder;
  }
}

/** How the files that a command would find differ from those that an earlier run found. */
export class Changes {
  /** Files whose content alone differs. */
  readonly #edited = new Set<string>();
  /** Paths that came, went, or are another kind of thing. */
  readonly #reshaped = new Set<string>();
  /** Paths below which anything may differ. */
  readonly #subtrees = new Set<string>();
  readonly #relisted = new Set<string>();
  readonly #above = new Set<string>();

  get isEmpty(): boolean {
    return this.#above.size === 0;
  }

  /** The paths that differ, without the folders that came or went with them. */
  get files(): string[] {
    return [...this.#edited, ...this.#reshaped].filter((path) => !this.#above.has(path));
  }

  /** Whether a file that was there may be gone. */
  hasRemoved(path: string): boolean {
    return this.#reshaped.has(path);
  }

  addTrees(before: Tree, after: Tree): this {
    for (const [tree, other] of [
      [before, after],
      [after, before],
    ] as const) {
      for (const { path, mode } of entriesNotIn(tree, other)) this.#addFile(other, path, mode);
    }
    return this;
  }

  addEdits(tree: Tree, edits: Edits): this {
    for (const [path, edit] of edits) {
      const written = edit && "bytes" in edit ? (edit.executable ? MODES.executable : MODES.file) : edit?.mode;
      this.#addFile(tree, path, written);
    }
    return this;
  }

  /** A text's first letter is the kind of file: `d` for a folder, and `/` for a link or a removal. */
  addListings(before: Listing, after: Listing): this {
    for (const path of new Set([...before.keys(), ...after.keys()])) {
      const [old, now] = [before.get(path), after.get(path)];
      if (old === now) continue;
      if (old?.[0] === now?.[0]) this.#add(this.#edited, path);
      else this.#reshape(path);
      if (old?.startsWith("/") || now?.startsWith("/")) this.#subtrees.add(path);
    }
    return this;
  }

  /** A step has run again, and may have made anything of the files in this listing, and of those beside them. */
  addRewritten(listing: Listing = new Map()): this {
    for (const [path, text] of listing) if (text !== "d") this.#reshape(path);
    return this;
  }

  /** Whether a command that read this may do otherwise now. */
  affects(reads: Reads): boolean {
    return this.firstAffecting(reads) !== undefined;
  }

  /** One of the paths through which it may. */
  firstAffecting({ opened, looked, listed, moved }: Reads): string | undefined {
    const isReshaped = (path: string): boolean => this.#reshaped.has(path) || this.#isInSubtree(path);
    for (const path of opened) if (this.#edited.has(path) || isReshaped(path)) return path;
    for (const path of looked) if (isReshaped(path)) return path;
    for (const path of listed) if (this.#relisted.has(path) || isReshaped(path)) return path;
    for (const path of moved) if (this.#above.has(path) || this.#edited.has(path) || isReshaped(path)) return path;
    return undefined;
  }

  /** `mode` is that of the file on one side, if it is there, and `other` is the tree on the other side. */
  #addFile(other: Tree, path: string, mode: string | undefined): void {
    const otherMode = entryAt(other, path)?.mode;
    if (mode === otherMode && PLAIN_FILES.includes(mode ?? "")) this.#add(this.#edited, path);
    else this.#reshape(path);
    if ([mode, otherMode].some((it) => it !== undefined && !PLAIN_FILES.includes(it))) this.#subtrees.add(path);
    // These decide what a checkout makes of other files.
    if (isAttributeFile(path) || path === ".gitmodules") this.#subtrees.add(parentOf(path));
    for (const folder of foldersAbove(path)) {
      if (folder === "" || entryAt(other, folder)?.mode === MODES.folder) break;
      this.#reshape(folder);
    }
  }

  #reshape(path: string): void {
    this.#add(this.#reshaped, path);
    this.#relisted.add(parentOf(path));
  }

  #add(paths: Set<string>, path: string): void {
    paths.add(path);
    for (const folder of foldersAbove(path)) this.#above.add(folder);
  }

  #isInSubtree(path: string): boolean {
    if (this.#subtrees.size === 0) return false;
    return [path, ...foldersAbove(path)].some((each) => this.#subtrees.has(each));
  }
}
