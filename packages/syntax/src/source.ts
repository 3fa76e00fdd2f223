/** One file of a tree. The path is relative to the tree's root. */
export interface Source {
  path: string;
  text: string;
}

/** The files of one side of a change. */
export interface Readable {
  readonly paths: ReadonlySet<string>;
  /** Undefined for a file that is absent or cannot be read. */
  text(path: string | undefined): Promise<string | undefined>;
}

export interface Files extends Readable {
  /** The text files that hold any of these words. */
  mentioning(words: readonly string[]): Promise<string[]>;
}

/** What may be a name in any language. */
export const wordsIn = (text: string): Set<string> => new Set(text.match(/[\p{L}_$][\p{L}\d_$]*/gu));
