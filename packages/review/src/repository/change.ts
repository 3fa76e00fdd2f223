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
import type { EditedFile } from "@veto/syntax";
import type { Edits, Side, Snapshot } from "@veto/workspace";
import { type ChangedFiles, readDiff } from "../changed-files.ts";
import type { Commits } from "./commits.ts";
import { addedLinesOf, type Hunk, hunksBetween } from "./hunks.ts";
import { Sources } from "./sources.ts";

export type { ChangedPath };

/** A change, as the difference between two trees. A root commit and a finding have no base. */
export class Change implements ChangedFiles {
  readonly aliases = [];
  readonly count: number;
  readonly paths: string[];
  readonly sources: Record<Side, Sources>;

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

  /** The lines that differ. A file that has no text shows as one line with its hash. */
  async hunks({ from, to }: ChangedPath): Promise<Hunk[]> {
    const textOf = async (sources: Sources, path: string | undefined): Promise<string> =>
      path === undefined
        ? ""
        : ((await sources.text(path)) ?? `(binary, a link or too large: ${sources.hashOf(path)})`);
    return hunksBetween(to ?? from ?? "", await textOf(this.sources.base, from), await textOf(this.sources.head, to));
  }

  /** Both versions of a source file, and the lines that the change adds. */
  async edited(change: ChangedPath): Promise<EditedFile> {
    const [before] = await this.sources.base.read(change.from === undefined ? [] : [change.from]);
    const after = { path: change.to ?? change.from ?? "", text: (await this.sources.head.text(change.to)) ?? "" };
    return { before, after, added: addedLinesOf(await this.hunks(change)) };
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
