import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { commitWorktree } from "./worktree.ts";

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };

test("the commit holds the files as they are on disk, and the index, the files and the refs stay as they were", async () => {
  const names = ["staged", "edited", "deleted", "assumed", "skipped", "sparse"];
  const { path, git, base } = createRepository({
    ".gitignore": "*.log\n",
    ...Object.fromEntries(names.map((name) => [name, "old\n"])),
  });
  writeFiles(path, { staged: "in the index\n", "forced.log": "new\n" });
  git("add", "-f", "staged", "forced.log");
  git("update-index", "--assume-unchanged", "assumed");
  git("update-index", "--skip-worktree", "skipped", "sparse");
  const edited = ["staged", "edited", "assumed", "skipped", "new/é f", "ignored.log"];
  writeFiles(path, Object.fromEntries(edited.map((name) => [name, "new\n"])));
  for (const name of ["deleted", "sparse"]) rmSync(join(path, name));
  const state = () => [git("status", "--porcelain"), git("for-each-ref"), git("ls-files", "-vs")];
  const [before, index] = [state(), readFileSync(join(path, ".git/index"))];

  const commit = await commitWorktree(path, env);
  expect(readFileSync(join(path, ".git/index"))).toEqual(index);
  expect(state()).toEqual(before);
  expect(git("diff", "--no-renames", "--name-status", "-z", base, commit).replaceAll("\0", " ")).toBe(
    "M assumed D deleted M edited A forced.log A new/é f M skipped M staged ",
  );
  expect([git("show", `${commit}:staged`), await commitWorktree(path, env)]).toEqual(["new\n", commit]);
});

test("a merge that is under way in a linked work tree has both its parents", async () => {
  const { git, branch, commit } = createRepository({ a: "1\n" });
  const [side, tip, linked] = [branch("side", { b: "2\n" }), commit({ c: "3\n" }), join(scratchFolder(), "linked")];
  git("worktree", "add", "-q", linked, "side");
  git("-C", linked, "merge", "-q", "--no-commit", "main");
  expect(git("log", "-1", "--format=%P", await commitWorktree(linked, env))).toBe(`${side} ${tip}\n`);
});

test("a folder with no work tree, or with no commit, is refused with the cause", async () => {
  const { path, git } = createRepository({ a: "1\n" });
  await expect(commitWorktree(scratchFolder(), env)).rejects.toThrow("not the top of a git work tree");
  git("checkout", "-q", "--orphan", "fresh");
  await expect(commitWorktree(path, env)).rejects.toThrow("has no commit yet");
});
