import { posix } from "node:path";
import { type BootstrapPolicy, type SignoffItem, signoffItem } from "@veto/core";
import {
  EMPTY_TREE,
  entriesNotIn,
  entryAt,
  isAncestor,
  type Mirror,
  MODES,
  mergeBases,
  OutputTooLarge,
  readCommit,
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

/**
 * The files that bootstrap would see, and that are not as the trusted commit has them: first on the change, and then
 * on its base. That runs as a control, and under a stack it is a change that nobody has accepted either.
 */
export async function alteredInputs(context: SandboxContext): Promise<AlteredInputs[]> {
  const { rules, change, workspace, handover } = context;
  const before = await trustedTree(context);
  const inContent = await workspace.inputsInContent();
  const alteredIn = (after: Tree, { inputs, run = "" }: Partial<BootstrapPolicy> = {}): AlteredInputs => {
    const matches = inputs && matcherOf(inputs);
    const isInput = ({ path, mode }: TreeEntry): boolean => {
      if (!matches) return mode !== MODES.file || !INERT.test(path) || run.includes(posix.basename(path));
      return matches(path) || (mode === MODES.submodule && inContent.some((input) => input.startsWith(`${path}/`)));
    };
    const written = entriesNotIn(after, before).filter(isInput);
    const paths = [...written, ...entriesNotIn(before, after).filter(isInput)].map(({ path }) => path);
    return { before, after, written, paths: [...new Set(paths)].sort() };
  };
  const onHead = alteredIn(change.head.tree, rules.bootstrap);
  if (!change.base) return [onHead];
  const onBase = alteredIn(change.base.tree, (handover?.state === "signed" ? handover.baseRules : rules).bootstrap);
  const isOwn = (path: string): boolean => entryAt(onBase.after, path)?.hash !== entryAt(onHead.after, path)?.hash;
  return onBase.paths.some(isOwn) ? [onHead, onBase] : [onHead];
}

async function trustedTree({ review, change, trusted }: SandboxContext): Promise<Tree> {
  const { mirror, commits, head } = change;
  if (!trusted) return EMPTY_TREE;
  // A finding compares nothing, but its commit may be one that nobody has accepted.
  if (review.assignment.task.kind === "finding")
    return (await isAncestor(mirror, commits.head, trusted)) ? head.tree : readTree(mirror, trusted.tree);
  if (!commits.policyFrom || !commits.base) return change.tree("base");
  // What the trusted branch has done since the stack left it is not the stack's doing.
  const [fork] = await mergeBases(mirror, trusted, commits.base);
  return fork === undefined ? EMPTY_TREE : readTree(mirror, (await readCommit(mirror, fork)).tree);
}

/** One question for all of the files, since the same run reads them together. */
export async function itemFor(
  mirror: Mirror,
  sides: AlteredInputs[],
  names: string[],
  message: string,
): Promise<SignoffItem> {
  const diffs = await Promise.all(sides.map((side) => diffOf(mirror, side)));
  // The shortest first, so that a lockfile does not crowd out an install script.
  const sections = [...new Set(diffs.flatMap((diff) => diff.split(/^(?=diff --git )/m)))].sort(
    (a, b) => a.length - b.length,
  );
  const files = [...new Set(sides.flatMap(({ paths }) => paths))];
  const [onHead, onBase] = sides.map(({ after, paths, written }) => ({
    written: written.map(({ key, mode, hash }) => [key, mode, hash]),
    removed: paths.filter((path) => !entryAt(after, path)),
  }));
  const place = files.length === 1 ? { file: files[0] } : { files };
  const fields = { kind: "secrets_exposed", name: "bootstrap", ...place, message, excerpt: sections.join("") };
  return signoffItem(fields, { names, ...onHead, onBase });
}

async function diffOf(mirror: Mirror, { before, after, paths }: AlteredInputs): Promise<string> {
  if (paths.length === 0) return "";
  const args = ["diff-tree", "-r", "--patch", "--unified=2", "--no-ext-diff", "--no-textconv", before.hash, after.hash];
  try {
    return String(await mirror.git([...args, "--", ...paths.slice(0, FILES_SHOWN)], { maxBytes: DIFF_BYTES }));
  } catch (error) {
    if (error instanceof OutputTooLarge) return "(too large to show; read the diff)";
    throw error;
  }
}
