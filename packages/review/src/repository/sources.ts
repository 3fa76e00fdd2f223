import { describeObjects, entryAt, isBlob, leavesOf, type Mirror, MODES, readBlobs, type Tree } from "@veto/git";
import {
  decode,
  type Encoding,
  encode,
  type Files,
  languageOf,
  type Outline,
  outlineOf,
  type Source,
  UTF8,
  WordIndex,
} from "@veto/syntax";
import { LRUCache } from "lru-cache";

const MAX_FILE_BYTES = 2 * 2 ** 20;
const MAX_TREE_BYTES = 128 * 2 ** 20;
/** So much is taken from git at a time. */
const BATCH_BYTES = 8 * 2 ** 20;
/** After so many searches by git, it is quicker to read the tree once and look words up. */
const MAX_GREPS = 6;

/** By blob and path. Most files are the same from one review to the next. */
const outlines = new LRUCache<string, { outline: Outline | undefined }>({ maxSize: 2 ** 24 });

/** By mirror and blob. */
const blobs = new LRUCache<string, Buffer>({ maxSize: 2 ** 23, sizeCalculation: ({ length }) => length + 1024 });

interface Blob {
  path: string;
  hash: string;
  size: number;
}

/** The files of one side of a change. One that has no text says why, so that it is never taken for an empty one. */
export class Sources implements Files {
  readonly #texts = new Map<string, { text: string; encoding: Encoding }>();
  /** Why each of the other files that were asked for has no text. */
  readonly #unread = new Map<string, string>();
  readonly #mentions = new Map<string, Promise<string[]>>();
  #bytes = 0;
  #paths: ReadonlySet<string> | undefined;
  #index: Promise<{ words: WordIndex; large: string[] }> | undefined;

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
    await this.#load([...new Set(paths)].filter((path) => !this.#texts.has(path) && !this.#unread.has(path)));
    return paths.flatMap((path) => {
      const text = this.#texts.get(path)?.text;
      return text === undefined ? [] : { path, text };
    });
  }

  async text(path: string | undefined): Promise<string | undefined> {
    return path === undefined ? undefined : (await this.read([path]))[0]?.text;
  }

  /** Undefined for a file that has a text, even an empty one, and for one that is absent. */
  async whyUnread(path: string | undefined): Promise<string | undefined> {
    return path === undefined || (await this.text(path)) !== undefined ? undefined : this.#unread.get(path);
  }

  /** The name of a text's encoding, and whether it has a byte order mark. */
  async encodingOf(path: string): Promise<string> {
    const { name, mark } = await this.#encoding(path);
    return mark.length > 0 ? `${name} with a byte order mark` : name;
  }

  /** All of a file, or the target of a link, whatever its size. */
  async bytes(path: string): Promise<Buffer | undefined> {
    const entry = entryAt(this.tree, path);
    return entry && isBlob(entry) ? (await readBlobs(this.mirror, [entry.hash]))[0] : undefined;
  }

  /** The file with another text, in its own encoding and mode. */
  async fileWith(path: string, text: string): Promise<{ bytes: Buffer; executable: boolean }> {
    return { bytes: encode(text, await this.#encoding(path)), executable: this.isExecutable(path) };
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

  /** The files that hold any of these phrases as whole words, and perhaps some that hold one within a word. */
  async mentioning(phrases: readonly string[]): Promise<string[]> {
    const wanted = phrases.filter((phrase) => /^.+$/.test(phrase));
    if (wanted.length === 0) return [];
    const key = wanted.join("\n");
    const isFew = this.#mentions.size < MAX_GREPS && wanted.length <= MAX_GREPS;
    const found = this.#mentions.get(key) ?? (isFew ? this.#grep(key) : this.#lookUp(wanted));
    this.#mentions.set(key, found);
    return [...(await found)];
  }

  async #grep(input: string): Promise<string[]> {
    // With -a, since a NUL in a comment or the tree's own attributes would otherwise hide a source from the search.
    const { stdout } = await this.mirror.run(["grep", "-a", "-l", "-z", "-F", "-f", "-", this.tree.hash], { input });
    const hits = stdout.toString().split("\0").slice(0, -1);
    return hits.map((hit) => hit.slice(this.tree.hash.length + 1));
  }

  async #lookUp(phrases: string[]): Promise<string[]> {
    this.#index ??= this.#buildIndex();
    const { words, large } = await this.#index;
    const found = new Set(large);
    for (const phrase of phrases) {
      const candidates = words.candidatesFor(phrase).filter((path) => !found.has(path));
      await this.read(candidates);
      for (const path of candidates) if (this.#texts.get(path)?.text.includes(phrase) !== false) found.add(path);
    }
    return [...found].sort();
  }

  /** A source that is too large to read may mention anything. */
  async #buildIndex(): Promise<{ words: WordIndex; large: string[] }> {
    const words = new WordIndex();
    const files = await this.#describe([...this.paths]);
    for await (const [{ path }, bytes] of this.#contents(files.filter(({ size }) => size <= MAX_FILE_BYTES))) {
      if (languageOf(path) || !bytes.includes(0)) words.add(path, bytes);
    }
    return { words, large: files.flatMap(({ path, size }) => (size > MAX_FILE_BYTES && languageOf(path) ? path : [])) };
  }

  async #encoding(path: string): Promise<Encoding> {
    await this.read([path]);
    return this.#texts.get(path)?.encoding ?? UTF8;
  }

  async #load(paths: string[]): Promise<void> {
    for (const path of paths) {
      const entry = entryAt(this.tree, path);
      if (entry?.mode === MODES.link) this.#unread.set(path, "it is a link");
      else if (entry?.mode === MODES.submodule) this.#unread.set(path, "it is a submodule");
    }
    const small = (await this.#describe(paths)).filter(({ path, size }) => {
      if (size > MAX_FILE_BYTES) this.#unread.set(path, "it is over 2 MB");
      else if (this.#bytes + size > MAX_TREE_BYTES) this.#unread.set(path, "128 MB of other files were read before it");
      else this.#bytes += size;
      return !this.#unread.has(path);
    });
    for await (const [{ path, hash, size }, bytes] of this.#contents(small)) {
      // A copy, since it is a part of all that git wrote.
      blobs.set(this.#keyOf(hash), Buffer.from(bytes));
      const decoded = decode(bytes);
      // A NUL in a string or a comment does not keep source from running.
      if (languageOf(path) || !decoded.text.includes("\0")) this.#texts.set(path, decoded);
      else {
        this.#unread.set(path, "it is binary");
        this.#bytes -= size;
      }
    }
  }

  #keyOf(hash: string): string {
    return `${this.mirror.folder} ${hash}`;
  }

  /** The plain files among these paths. */
  async #describe(paths: string[]): Promise<Blob[]> {
    const files = paths.flatMap((path) => {
      const entry = entryAt(this.tree, path);
      if (!entry || !isBlob(entry) || entry.mode === MODES.link) return [];
      return { path, hash: entry.hash, size: blobs.get(this.#keyOf(entry.hash))?.length };
    });
    const unknown = files.flatMap(({ hash, size }) => (size === undefined ? hash : []));
    const described = unknown.length > 0 ? await describeObjects(this.mirror, unknown) : [];
    const sizes = new Map(described.map(({ hash, size }) => [hash, size]));
    return files.map(({ path, hash, size }) => ({ path, hash, size: size ?? sizes.get(hash) ?? 0 }));
  }

  async *#contents(files: Blob[]): AsyncGenerator<[Blob, Buffer]> {
    let [batch, batchBytes]: [Blob[], number] = [[], 0];
    for (const file of files) {
      const cached = blobs.get(this.#keyOf(file.hash));
      if (cached) yield [file, cached];
      else {
        batch.push(file);
        batchBytes += file.size;
      }
      if (batch.length === 0 || (batchBytes < BATCH_BYTES && file !== files.at(-1))) continue;
      const contents = await readBlobs(
        this.mirror,
        batch.map(({ hash }) => hash),
      );
      for (const [index, each] of batch.entries()) yield [each, contents[index] ?? Buffer.alloc(0)];
      [batch, batchBytes] = [[], 0];
    }
  }
}
