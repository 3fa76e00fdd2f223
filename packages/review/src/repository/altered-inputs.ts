import { posix } from "node:path";
import { type SignoffItem, signoffItem } from "@veto/core";
import {
  EMPTY_TREE,
  entriesNotIn,
  entryAt,
  isAncestor,
  type Mirror,
  MODES,
  OutputTooLarge,
  readTree,
  type Tree,
  type TreeEntry,
} from "@veto/git";
import { matcherOf } from "@veto/globs";
import type { SandboxContext } from "../checks/check.ts";

export interface AlteredInputs {
  before: Tree;
  after: Tree;
  paths: string[];
  /** What stands at those paths now. */
  written: TreeEntry[];
}

/** Prose and pictures, which no installer runs. */
const INERT = /\.(?:md|markdown|rst|adoc|png|jpe?g|gif|webp)$|(?:^|\/)(?:LICEN[CS]E|README|CHANGELOG|AUTHORS|NOTICE)$/i;
const FILES_SHOWN = 50;
const DIFF_BYTES = 2 ** 24;

/** The files that bootstrap would see, and that are not as the base has them. */
export async function alteredInputs(context: SandboxContext): Promise<AlteredInputs> {
  const { rules, change, workspace } = context;
  const { inputs, run = "" } = rules.bootstrap ?? {};
  const [before, after] = [await trustedTree(context), change.head.tree];
  const matches = inputs && matcherOf(inputs);
  const inContent = await workspace.inputsInContent();
  const isInput = ({ path, mode }: TreeEntry): boolean => {
    if (!matches) return mode !== MODES.file || !INERT.test(path) || run.includes(posix.basename(path));
    return matches(path) || (mode === MODES.submodule && inContent.some((input) => input.startsWith(`${path}/`)));
  };
  const written = entriesNotIn(after, before).filter(isInput);
  const paths = [...written, ...entriesNotIn(before, after).filter(isInput)].map(({ path }) => path);
  return { before, after, written, paths: [...new Set(paths)].sort() };
}

/** A finding compares nothing, but its commit may be one that nobody has accepted. */
async function trustedTree({ review, change }: SandboxContext): Promise<Tree> {
  if (review.assignment.task.kind !== "finding") return change.tree("base");
  const { mirror, commits, head } = change;
  if (!commits.base) return EMPTY_TREE;
  return (await isAncestor(mirror, commits.head, commits.base)) ? head.tree : readTree(mirror, commits.base.tree);
}

/** One question for all of the files, since the same run reads them together. */
export async function itemFor(
  mirror: Mirror,
  { before, after, paths, written }: AlteredInputs,
  names: string[],
  message: string,
): Promise<SignoffItem> {
  const args = ["diff-tree", "-r", "--patch", "--unified=2", "--no-ext-diff", "--no-textconv", before.hash, after.hash];
  const diff = await mirror
    .git([...args, "--", ...paths.slice(0, FILES_SHOWN)], { maxBytes: DIFF_BYTES })
    .catch((error: unknown) => {
      if (error instanceof OutputTooLarge) return "(too large to show; read the diff)";
      throw error;
    });
  // The shortest first, so that a lockfile does not crowd out an install script.
  const sections = String(diff)
    .split(/^(?=diff --git )/m)
    .sort((a, b) => a.length - b.length);
  const file = paths.length === 1 ? paths[0] : undefined;
  return signoffItem(
    { kind: "secrets_exposed", name: "bootstrap", ...(file && { file }), message, excerpt: sections.join("") },
    {
      names,
      written: written.map(({ key, mode, hash }) => [key, mode, hash]),
      removed: paths.filter((path) => !entryAt(after, path)),
    },
  );
}
