import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { countsIn, countsOf, gitIn, read, treeAfter } from "./testing/diffs.ts";

const lines = (word) => Array.from({ length: 60 }, (_, index) => `${word} number ${index}\n`).join("");
const treeOf = (repo, commit) => repo.git("rev-parse", `${commit}^{tree}`).trim();

function everyKindOfChange() {
  const repo = createRepository({
    "src/edit.js": lines("edit"),
    "old name": lines("moved"),
    origin: lines("copied"),
    rewritten: lines("before"),
    gone: "x\n",
    "was empty": "",
    run: "x\n",
    crlf: "x\r\ny\r\n",
    image: Buffer.from([0, 1, 2]),
    "to-link": "x\n",
    link: { link: "run" },
  });
  writeFileSync(Buffer.from(`${repo.path}/latin-\xe9`, "latin1"), Buffer.from("caf\xe9\n", "latin1"));
  repo.commit({
    "src/edit.js": lines("edit").replace("number 3\n", "three\n").replace("edit number 40\n", "").trimEnd(),
    "old name": null,
    'x b/né "w"\t\n': `${lines("moved")}more\n`,
    copy: lines("copied"),
    rewritten: lines("after"),
    gone: null,
    "was empty": "y\n",
    "src/empty": "",
    run: { script: "x\n" },
    crlf: "x\r\nz\r\n",
    image: Buffer.from([0, 3]),
    "to-link": { link: "run" },
    link: { link: "crlf" },
  });
  repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.base},module`);
  repo.git("commit", "-q", "--amend", "-m", "Edit\n\n- a bullet\n+ another");
  return { repo, git: gitIn(repo.path) };
}

describe("what git writes has git's counts, and its clean patch makes the same tree", () => {
  test.each([
    [["diff"], ["--no-renames"]],
    [["diff", "-U0"], ["-M"]],
    [
      ["diff", "--no-prefix"],
      ["-C", "-C"],
    ],
    [["diff", "--src-prefix=before/", "--dst-prefix=w/"], ["-M"]],
    [["-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty", "diff", "--stat", "--summary"], ["-B"]],
    [["log", "-p"], ["-M"]],
    [["format-patch", "--stdout", "--cover-letter", "--base=HEAD^"], ["-M"]],
  ])("%j %j", (command, pairing) => {
    const { repo, git } = everyKindOfChange();
    const identity = ["-c", "user.name=A", "-c", "user.email=a@veto.invalid"];
    const diff = read(git([...identity, ...command, ...pairing, "--binary", "HEAD^..HEAD"]));
    expect(countsOf(diff)).toEqual(countsIn(git(["diff", ...pairing, "--numstat", "-z", "HEAD^..HEAD"])));
    expect(treeAfter(git, repo.base, diff)).toBe(treeOf(repo, "HEAD"));
  });
});

test("each file has its status, its old name and its modes", () => {
  const { git } = everyKindOfChange();
  const files = Object.fromEntries(
    read(git(["diff", "-C", "-C", "HEAD^..HEAD"])).files.map((file) => [file.path, file]),
  );
  expect(files).toMatchObject({
    copy: { status: "copied", oldPath: "origin" },
    'x b/né "w"\t\n': { status: "renamed", oldPath: "old name" },
    gone: { status: "deleted", oldPath: "gone" },
    image: { status: "modified", binary: true },
    run: { oldMode: "100644", newMode: "100755", hunks: 0 },
    "to-link": { status: "modified", oldMode: "100644", newMode: "120000" },
    module: { status: "added", oldPath: null, newMode: "160000" },
  });
});

test("a series applies commit by commit, and a line that it undoes was never changed", () => {
  const repo = createRepository({ a: `${lines("a")}unsafe\nold\n`, image: "text\n" });
  repo.commit({ a: `${lines("a")}marker\nkept\n`, brief: "passing\n", image: "text\nhidden\n" });
  repo.commit({ a: null, b: `${lines("a")}marker\nkept\n`, brief: null, image: Buffer.from([0]) });
  const head = repo.commit({ b: `${lines("a")}unsafe\nkept\n` });
  const git = gitIn(repo.path);
  const diff = read(git(["format-patch", "--stdout", repo.base]));
  expect(treeAfter(git, repo.base, diff)).toBe(treeOf(repo, head));
  expect([[...diff.lines("added")], [...diff.lines("removed")]]).toEqual([["kept"], ["old"]]);
  expect([diff.includes("added", "marker"), diff.includes("added", "kept")]).toEqual([false, true]);
});

test.each(["UTC", "EST5"])("diff -ruN, run in the zone %s, adds and deletes files", (TZ) => {
  const before = { "src/a b": "x\n", gone: "y\n" };
  const after = { "src/a b": "z\n", "src/new": "w\n" };
  const cwd = scratchFolder();
  writeFiles(`${cwd}/old`, before);
  writeFiles(`${cwd}/new`, after);
  const diff = read(spawnSync("diff", ["-ruN", "old", "new"], { cwd, env: { ...process.env, TZ } }).stdout);
  expect(diff.files.map(({ path, status }) => `${status} ${path}`)).toEqual([
    "deleted gone",
    "modified src/a b",
    "added src/new",
  ]);
  const repo = createRepository(before);
  const head = repo.commit({ ...after, gone: null });
  expect(treeAfter(gitIn(repo.path), repo.base, diff)).toBe(treeOf(repo, head));
});

test("a binary change that comes without its data fails to apply, and is not passed over", () => {
  const repo = createRepository({ image: Buffer.from([0]), f: "a\n" });
  const diff = read("Binary files a/image and b/image differ\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n");
  expect(diff.files[0]).toMatchObject({ path: "image", binary: true });
  expect(() => treeAfter(gitIn(repo.path), repo.base, diff)).toThrow(/binary patch/);
});

test("missing binary data is not made up from a blob that the repository happens to hold", () => {
  const repo = createRepository({ image: Buffer.from([0]) });
  repo.commit({ image: Buffer.from([0, 1]) });
  const git = gitIn(repo.path);
  expect(() => treeAfter(git, repo.base, read(git(["diff", "--full-index", "HEAD^"])))).toThrow(/binary patch/);
});
