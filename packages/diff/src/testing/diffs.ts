import { execFileSync } from "node:child_process";
import { parseDiff } from "../index.ts";

export const HUNK = "@@ -1 +1 @@\n-a\n+b\n";
export const MAIL = `From ${"1".repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Edit\n\n`;

export const header = (name = "f") =>
  `diff --git a/${name} b/${name}\nindex 1111111..2222222 100644\n--- a/${name}\n+++ b/${name}\n`;

export function read(input) {
  const diff = parseDiff(Buffer.from(input));
  if ("error" in diff) throw new Error(`refused: ${JSON.stringify(diff.error)}`);
  return diff;
}

export const countsOf = ({ files }) => files.map(({ path, added, removed }) => `${path} +${added} -${removed}`);

/** The output of --numstat -z, in the form of `countsOf`. */
export const countsIn = (numstat) =>
  [...numstat.toString().matchAll(/(\d+|-)\t(\d+|-)\t(?:\0[^\0]*\0)?([^\0]*)\0/g)].map(
    ([, added, removed, path]) => `${path} +${Number(added) || 0} -${Number(removed) || 0}`,
  );

/** git in `cwd`, taking and giving bytes. */
export const gitIn =
  (cwd) =>
  (args, input = "") =>
    execFileSync("git", args, { cwd, input, stdio: "pipe", env: { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" } });

/** The tree that the diff's clean patches make of `base`. */
export function treeAfter(git, base, diff) {
  git(["read-tree", base]);
  for (const { bytes, unidiffZero } of diff.cleanPatches()) {
    git(["apply", "--cached", ...(unidiffZero ? ["--unidiff-zero"] : [])], bytes);
  }
  return git(["write-tree"]).toString().trim();
}
