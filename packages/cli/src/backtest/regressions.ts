import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, POLICY_FILE, resolvePolicy, stepsOf } from "@veto/core";
import { type GitOptions, git } from "@veto/git";
import { matcherOf } from "@veto/globs";
import type { Project } from "@veto/propose";
import { hasTestLikeName, hasTestName, isAuxiliary, isCode } from "@veto/review";
import type { PlannedReview } from "./plan.ts";

/** Data and templates here belong to the code beside them, and are undone with it. */
const IN_SOURCES = /(^|\/)(src|lib|app|pkg|internal|cmd)\//;
const IDENTITY = ["-c", "user.name=Veto", "-c", "user.email=veto@veto.invalid"];
/** Fixed, so that a second backtest makes the same commits and finds their installs cached. */
const DATES = { GIT_AUTHOR_DATE: "2000-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2000-01-01T00:00:00Z" };

interface Edit {
  path: string;
  /** The line for `git update-index --index-info` that puts the parent's file back, in latin1. */
  undoing: string;
}

/**
 * Turns each commit that changed both sources and tests into the undoing of its source edits, on a base that has its
 * sources and its parent's tests. Like `git stash create`, it adds objects to the repository and alters nothing else.
 */
export async function planRegressions(
  project: Project,
  reviews: PlannedReview[],
  env: NodeJS.ProcessEnv,
): Promise<PlannedReview[]> {
  const scratch = await mkdtemp(join(tmpdir(), "veto-index-"));
  const variables = { ...DATES, GIT_INDEX_FILE: join(scratch, "index") };
  const options = { cwd: project.root, env, credentials: true, variables };
  const planned: PlannedReview[] = [];
  try {
    for (const review of reviews) {
      const edits = await listEdits(review, options);
      const isTest = await testMatcher(project, review);
      const tests = edits.filter(({ path }) => isTest(path));
      const sources = edits.filter(({ path }) => !isTest(path) && isSource(path));
      if (tests.length === 0 || !sources.some(({ path }) => isCode(path))) continue;
      const base = await commitUndoing(tests, review.head, review.base, options);
      const head = await commitUndoing(sources, base, base, options);
      planned.push({ ...review, base, head });
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  if (planned.length > 0) return planned;
  throw new InputError("there is nothing to undo: none of those commits changes both sources and tests");
}

function isSource(path: string): boolean {
  return !isAuxiliary(path) && (isCode(path) || IN_SOURCES.test(path));
}

async function listEdits({ base, head }: PlannedReview, options: GitOptions): Promise<Edit[]> {
  const listing = await git(["diff-tree", "-r", "-z", "--no-renames", base, head], options);
  const entries = listing.toString("latin1").matchAll(/:(\d+) \d+ (\w+) \w+ \w+\0([^\0]+)\0/g);
  return [...entries].map(([, oldMode, oldHash, path = ""]) => ({
    path: Buffer.from(path, "latin1").toString(),
    undoing: `${oldMode} ${oldHash}\t${path}\0`,
  }));
}

/** Goes by the usual names, and by the `files` of the policy that the review will have. */
async function testMatcher(project: Project, { head, policy }: PlannedReview): Promise<(path: string) => boolean> {
  const file = await project.git("cat-file", "blob", `${head}:${POLICY_FILE}`).catch(() => "");
  let listed: string[][] = [];
  try {
    listed = stepsOf(resolvePolicy({ policy }, Buffer.from(file)).policy).map(({ files }) => files);
  } catch (error) {
    // The review will say what is wrong with the policy.
    if (!(error instanceof InputError)) throw error;
  }
  return (path) => hasTestName(path) || hasTestLikeName(path) || listed.some((globs) => matcherOf(globs)(path));
}

/** Commits the tree of `from`, with the edits undone, on top of `parent`. */
async function commitUndoing(edits: Edit[], from: string, parent: string, options: GitOptions): Promise<string> {
  const run = async (args: string[], input?: Buffer): Promise<string> =>
    String(await git([...IDENTITY, "-c", "core.splitIndex=false", ...args], { ...options, input })).trim();
  await run(["read-tree", from]);
  await run(
    ["update-index", "-z", "--index-info"],
    Buffer.from(edits.map(({ undoing }) => undoing).join(""), "latin1"),
  );
  return run([
    "commit-tree",
    "--no-gpg-sign",
    "-p",
    parent,
    "-m",
    "Undo a part of a commit",
    await run(["write-tree"]),
  ]);
}
