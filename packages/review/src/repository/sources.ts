import {
  describeObjects,
  entryAt,
  isBlob,
  leavesOf,
  type Mirror,
  MODES,
  readBlobs,
  type Tree,
  type TreeEntry,
} from "@veto/git";
import { languageOf, type Outline, outlineOf, type Source } from "@veto/syntax";
import { LRUCache } from "lru-cache";

const MAX_FILE_BYTES = 2 * 2 ** 20;
const MAX_TREE_BYTES = 128 * 2 ** 20;
const BATCH = 500;

/** By blob and path. Most files are the same from one review to the next. */
const outlines = new LRUCache<string, { outline: Outline | undefined }>({
  maxSize: 2 ** 24,
});

/** By mirror and blob. */
const blobs = new LRUCache<string, Buffer>({ maxSize: 2 ** 23, sizeCalculation: ({ length }) => length + 1024 });

/** The files of one side of a change, as text. A link, a binary file and one past the limits have none. */
export class Sources {
  readonly #texts = new Map<string, string | undefined>();
  #bytes = 0;
  #paths: ReadonlySet<string> | undefined;

  constructor(
    private readonly mirror: Mirror,
    private readonly tree: Tree,
  ) {}

  get paths(): ReadonlySet<string> {
    this.#paths ??= new Set(leavesOf(this.tree).flatMap((entry) => (isBlob(entry) ? entry.path : [])));
    return this.#paths;
  }

  /** The blob's hash, which tells whether two files are the same. */
  hashOf(path: string | undefined): string | undefined {
    return path === undefined ? undefined : entryAt(this.tree, path)?.hash;
  }

  isExecutable(path: string): boolean {
    return entryAt(this.tree, path)?.mode === MODES.executable;
  }

  /** Those of these files that have a text. */
  async read(paths: readonly string[]): Promise<Source[]> {
    const wanted = [...new Set(paths)].filter((path) => !this.#texts.has(path));
    while (wanted.length > 0) await this.#load(wanted.splice(0, BATCH));
    return paths.flatMap((path) => {
      const text = this.#texts.get(path);
      return text === undefined ? [] : { path, text };
    });
  }

  async text(path: string | undefined): Promise<string | undefined> {
    return path === undefined ? undefined : (await this.read([path]))[0]?.text;
  }

  async outline(path: string): Promise<Outline | undefined> {
    if (!languageOf(path)) return undefined;
    const key = `${this.hashOf(path)} ${path}`;
    const known = outlines.get(key);
    if (known) return known.outline;
    const text = await this.text(path);
    if (text === undefined) return undefined;
    const outline = await outlineOf({ path, text });
    outlines.set(key, { outline }, { size: text.length + 1024 });
    return outline;
  }

  /** The text files that hold any of these words. */
  async mentioning(words: readonly string[]): Promise<string[]> {
    const input = words.filter((word) => /^.+$/.test(word)).join("\n");
    if (input === "") return [];
    const { stdout } = await this.mirror.run(["grep", "-I", "-l", "-z", "-F", "-f", "-", this.tree.hash], { input });
    return stdout
      .toString()
      .split("\0")
      .slice(0, -1)
      .map((hit) => hit.slice(this.tree.hash.length + 1));
  }

  async #load(paths: string[]): Promise<void> {
    const files = paths.flatMap((path) => {
      const entry = entryAt(this.tree, path);
      return entry && isBlob(entry) && entry.mode !== MODES.link ? entry : [];
    });
    const keyOf = (hash: string): string => `${this.mirror.folder} ${hash}`;
    const contents = new Map(files.map(({ hash }) => [hash, blobs.get(keyOf(hash))]));
    const unread = (entries: TreeEntry[]): string[] => entries.flatMap(({ hash }) => (contents.get(hash) ? [] : hash));
    const sizes = new Map((await describeObjects(this.mirror, unread(files))).map(({ hash, size }) => [hash, size]));
    const small = files.filter(({ hash }) => {
      const size = contents.get(hash)?.length ?? sizes.get(hash) ?? 0;
      if (size > MAX_FILE_BYTES || this.#bytes + size > MAX_TREE_BYTES) return false;
      this.#bytes += size;
      return true;
    });
    const hashes = unread(small);
    const read = await readBlobs(this.mirror, hashes);
    for (const [index, hash] of hashes.entries()) {
      // A copy, since it is a part of all that git wrote.
      contents.set(hash, Buffer.from(read[index] ?? []));
      blobs.set(keyOf(hash), contents.get(hash));
    }
    for (const path of paths) this.#texts.set(path, undefined);
    for (const { path, hash } of small) {
      const text = new TextDecoder().decode(contents.get(hash));
      // A NUL in a string or a comment does not keep source from running.
      if (languageOf(path) || !text.includes("\0")) this.#texts.set(path, text);
    }
  }
}
