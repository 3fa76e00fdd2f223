import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { scratchFolder } from "../../../test/support/scratch.ts";
import {
  entryAt,
  GitError,
  leavesOf,
  OutputTooLarge,
  readCommit,
  readTree,
  writeEntries,
  writeSandboxGit,
} from "./index.ts";
import { mirrorOf } from "./testing/mirror.ts";

const ODD_FILES = {
  "a.b": "1\n",
  "a/b/c": "2\n",
  "a-b/é\n": "3\n",
  a0: { script: "4\n" },
  link: { link: "a" },
  ...Object.fromEntries(Array.from({ length: 9 }, (_, n) => [`padded/${"x".repeat(n + 1)}`, `${n}\n`])),
};

/** A mirror, and a way to put trees into it that git's own commands would not make. */
async function forge() {
  const repo = createRepository({ a: "1\n" });
  const { mirror, resolve } = mirrorOf(repo.path);
  await resolve("main");
  const treeOf = async (...entries) => {
    const input = Buffer.concat(
      entries.flatMap(([text, hash]) => [Buffer.from(`${text}\0`, "latin1"), Buffer.from(hash, "hex")]),
    );
    return String(await mirror.git(["hash-object", "-w", "-t", "tree", "--literally", "--stdin"], { input })).trim();
  };
  return { mirror, treeOf, blob: repo.git("rev-parse", "main:a").trim() };
}

test.each(["loose", "packed"])("a tree of %s objects shares what is unchanged", async (kind) => {
  const repo = createRepository(ODD_FILES);
  const head = repo.commit({ "a/b/new": "5\n", "a.b": null });
  const { mirror, resolve } = mirrorOf(repo.path);
  await resolve(head);
  if (kind === "packed") await mirror.git(["repack", "-adq"]);
  const commits = [await readCommit(mirror, repo.base), await readCommit(mirror, head)];
  const before = await readTree(mirror, commits[0].tree);
  const after = await readTree(mirror, commits[1].tree, before);
  expect(entryAt(after, "padded").folder).toBe(entryAt(before, "padded").folder);
  expect(after.size).toBe(repo.git("ls-tree", "-rtz", head).split("\0").length - 1);
});

test("old modes, submodules and names that are not UTF-8 are read and written as git does", async () => {
  const { mirror, treeOf, blob } = await forge();
  const inner = await treeOf(["100664 plain", blob], ["100775 \xff", blob]);
  const tree = await treeOf(["040000 in", inner], ["160000 module", "1".repeat(40)]);
  const index = await writeSandboxGit(mirror, { hash: "1".repeat(40), tree }, scratchFolder(), "/");
  const root = scratchFolder();
  await writeEntries(mirror, index, leavesOf(entryAt(await readTree(mirror, tree), "in").folder), root);
  const paths = ["plain", "\xff"].map((name) => Buffer.from(`${root}/in/${name}`, "latin1"));
  expect(paths.map((path) => [readFileSync(path, "utf8"), statSync(path).mode & 0o100])).toEqual([
    ["1\n", 0],
    ["1\n", 0o100],
  ]);
});

test("a tree with an unsafe path, at any depth, gets no index", async () => {
  const { mirror, treeOf, blob } = await forge();
  const tree = await treeOf(["40000 a", await treeOf(["40000 .GIT", await treeOf(["100644 config", blob])])]);
  await expect(writeSandboxGit(mirror, { tree }, scratchFolder(), "/")).rejects.toThrow(
    'cannot safely contain "a/.GIT"',
  );
});

test("a tree that is cut off, or is no tree, is an error", async () => {
  const { mirror, treeOf, blob } = await forge();
  await expect(readTree(mirror, await treeOf(["100644 a", blob.slice(2)]))).rejects.toThrow(GitError);
  await expect(readTree(mirror, await treeOf(["40000 a", blob]))).rejects.toThrow(GitError);
});

test("a few nested trees that name a billion files are refused", async () => {
  const { mirror, treeOf, blob } = await forge();
  const wide = (mode, hash) => treeOf(...Array.from({ length: 200 }, (_, n) => [`${mode} ${1000 + n}`, hash]));
  let tree = await wide("100644", blob);
  for (const _ of [1, 2, 3]) tree = await wide("40000", tree);
  await expect(readTree(mirror, tree)).rejects.toThrow(OutputTooLarge);
});
