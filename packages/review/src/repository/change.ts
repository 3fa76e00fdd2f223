import { setImmediate } from "node:timers/promises";
import { Fault, LIMITS, named } from "@veto/core";
import type { Diff } from "@veto/diff";
import {
  type Change as ChangedPath,
  diffBetween,
  EMPTY_TREE,
  entryAt,
  isAncestor,
  isBlob,
  type Mirror,
  OutputTooLarge,
  type Tree,
  type TreeEntry,
} from "@veto/git";
import { type EditedFile, groupBy, languageOf, placesIn } from "@veto/syntax";
import type { Edits, Side, Snapshot } from "@veto/workspace";
import { type ChangedFiles, readDiff } from "../changed-files.ts";
import type { Commits } from "./commits.ts";
import { addedLinesOf, type Hunk, hunksBetween, type LineRange, linesOf } from "./hunks.ts";
import { Sources } from "./sources.ts";

export type { ChangedPath };

/** A change, as the difference between two trees. A root commit and a finding have no base. */
export class Change implements ChangedFiles {
  readonly aliases = [];
  readonly count: number;
  readonly paths: string[];
  readonly sources: Record<Side, Sources>;
  readonly #hunks = new Map<string, Hunk[]>();
  #reading: Promise<unknown> | undefined;
  #formerPaths: Map<string | undefined, string | undefined> | undefined;

  constructor(
    readonly mirror: Mirror,
    readonly commits: Commits,
    readonly base: Snapshot | undefined,
    readonly head: Snapshot,
    readonly changes: ChangedPath[],
  ) {
    this.count = changes.length;
    this.paths = [...new Set(changes.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()))];
    this.sources = { base: new Sources(mirror, this.tree("base")), head: new Sources(mirror, head.tree) };
  }

  tree(side: Side): Tree {
    return this[side]?.tree ?? EMPTY_TREE;
  }

  /** Says why a changed file has no text, on either side. */
  async unread({ from, to }: ChangedPath): Promise<{ path: string; why: string } | undefined> {
    await this.#readAll();
    const why = (await this.sources.head.whyUnread(to)) ?? (await this.sources.base.whyUnread(from));
    return why === undefined ? undefined : { path: to ?? from ?? "", why };
  }

  /** The lines that differ. A file that has no text shows as one line that says why, with its hash. */
  async hunks({ from, to }: ChangedPath): Promise<Hunk[]> {
    const textOf = async (sources: Sources, path: string | undefined): Promise<string> => {
      const why = await sources.whyUnread(path);
      return why ? `(not shown, since ${why}: ${sources.hashOf(path)})` : ((await sources.text(path)) ?? "");
    };
    const key = `${from}\0${to}`;
    await this.#readAll();
    const known = this.#hunks.get(key);
    if (known) return [...known];
    const [before, after] = [await textOf(this.sources.base, from), await textOf(this.sources.head, to)];
    await setImmediate();
    const hunks = hunksBetween(to ?? from ?? "", before, after);
    this.#hunks.set(key, hunks);
    return [...hunks];
  }

  /** In a few calls of git, and the sources first, since only so much is read. */
  #readAll(): Promise<unknown> {
    const inOrder = (): string[] => [...this.paths.filter(languageOf), ...this.paths];
    this.#reading ??= Promise.all(Object.values(this.sources).map((sources) => sources.read(inOrder())));
    return this.#reading;
  }

  /** Both versions of a source file, and the lines that the change adds. */
  async edited(change: ChangedPath): Promise<EditedFile> {
    await this.#readAll();
    const [before] = await this.sources.base.read(change.from === undefined ? [] : [change.from]);
    const after = { path: change.to ?? change.from ?? "", text: (await this.sources.head.text(change.to)) ?? "" };
    return { before, after, added: addedLinesOf(await this.hunks(change)), unread: (await this.unread(change))?.why };
  }

  /** What a sign-off of these hunks covers: their lines, and the function, test, key or step that each is in. */
  async substance(hunks: Hunk[]): Promise<unknown> {
    this.#formerPaths ??= new Map(this.changes.map(({ from, to }) => [to ?? from, from]));
    const substance = [];
    for (const [path, some] of groupBy(hunks, (hunk) => [hunk.path])) {
      const before = await this.#placer("base", this.#formerPaths.get(path));
      const after = await this.#placer("head", path);
      for (const { oldLine, removed, newLine, added } of some) {
        substance.push([path, before(oldLine, removed), after(newLine, added)]);
      }
    }
    return substance;
  }

  /** The same for some lines of the change's file. */
  async substanceOfLines(path: string, ranges: LineRange[]): Promise<unknown> {
    const lines = linesOf((await this.sources.head.text(path)) ?? "");
    const placed = await this.#placer("head", path);
    return ranges.map(({ line, endLine }) => placed(line, lines.slice(line - 1, endLine)));
  }

  /** Gives lines, the first of which has that number, together with the places that they are in. */
  async #placer(side: Side, path: string | undefined): Promise<(first: number, lines: string[]) => unknown> {
    const placeOf = await placesIn({ path: path ?? "", text: (await this.sources[side].text(path)) ?? "" });
    return (first, lines) => {
      const places = lines.flatMap((text, index) => (text.trim() === "" ? [] : placeOf(first + index).join("\n")));
      return { lines, places: [...new Set(places)] };
    };
  }

  /** The edits that make those paths what they are on `side`. */
  filesOf(side: Side, paths: readonly string[]): Edits {
    const fileAt = (path: string): TreeEntry | undefined =>
      [entryAt(this.tree(side), path)].find((entry) => entry && isBlob(entry));
    return new Map(paths.map((path) => [path, fileAt(path)]));
  }

  async diff(): Promise<Diff> {
    const bytes = await diffBetween(this.mirror, this.tree("base"), this.head.tree, LIMITS.patchBytes).catch(
      (error: unknown) => {
        if (!(error instanceof OutputTooLarge)) throw error;
        throw new Fault("patch_too_large", `the change's diff is over ${LIMITS.patchBytes / 2 ** 20} MB`);
      },
    );
    return readDiff(bytes);
  }

  /** Those of the task's `integrates` that are no ancestors of its head. */
  async unintegrated(): Promise<string[]> {
    const absent: string[] = [];
    for (const commit of this.commits.integrates) {
      if (!(await isAncestor(this.mirror, commit, this.commits.head))) absent.push(commit.hash);
    }
    if (absent.length === 0 || !this.mirror.shallow) return absent;
    throw new Fault("commit_missing", `a shallow clone cannot show whether the change contains ${named(absent)}`);
  }
}
