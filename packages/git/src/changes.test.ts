import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { changesBetween, readBlobs, readCommit, readTree } from "./index.ts";
import { mirrorOf } from "./testing/mirror.ts";

test("the changes are all paths that differ, with renames paired", async () => {
  const repo = createRepository({ "d/e/same": "0\n", edited: "1\n", "é/old": "moves\n", gone: "2\n", mode: "3\n" });
  const head = repo.commit({
    edited: "9\n",
    "é/old": null,
    "new\nname": "moves\n",
    gone: null,
    mode: { script: "3\n" },
    added: "4\n",
  });
  const { mirror, resolve } = mirrorOf(repo.path);
  await resolve(head);
  const treeAt = async (hash, similar) => readTree(mirror, (await readCommit(mirror, hash)).tree, similar);
  const before = await treeAt(repo.base);
  expect(await changesBetween(mirror, before, await treeAt(head, before))).toEqual([
    { from: "edited", to: "edited" },
    { from: "mode", to: "mode" },
    { from: "é/old", to: "new\nname" },
    { to: "added" },
    { from: "gone" },
  ]);
});

test("a tree that lists a name twice, as a link and as a folder, is unsafe", async () => {
  const repo = createRepository({ "a/b": "1\n" });
  const { mirror, resolve } = mirrorOf(repo.path);
  await resolve("main");
  const entry = (mode, path) => [
    Buffer.from(`${mode} a\0`),
    Buffer.from(repo.git("rev-parse", `main:${path}`).trim(), "hex"),
  ];
  const input = Buffer.concat([...entry("120000", "a/b"), ...entry("40000", "a")]);
  const hash = await mirror.git(["hash-object", "-w", "-t", "tree", "--literally", "--stdin"], { input });
  expect((await readTree(mirror, hash.toString().trim())).unsafePaths).toEqual(["a"]);
});

test("a name with a slash cannot slip a file into a folder whose hash is unchanged", async () => {
  const repo = createRepository({ "a/b": "1\n" });
  const { mirror, resolve } = mirrorOf(repo.path);
  await resolve("main");
  const hashOf = (path) => repo.git("rev-parse", `main:${path}`).trim();
  const entry = (header, path) => [Buffer.from(`${header}\0`), Buffer.from(hashOf(path), "hex")];
  const input = Buffer.concat([...entry("40000 a", "a"), ...entry("100644 a/c", "a/b")]);
  const hash = await mirror.git(["hash-object", "-w", "-t", "tree", "--literally", "--stdin"], { input });
  const before = await readTree(mirror, hashOf(""));
  const after = await readTree(mirror, hash.toString().trim(), before);
  expect(await changesBetween(mirror, before, after)).toEqual([{ to: "a/c" }]);
  expect(after.unsafePaths).toEqual(["a/c"]);
});

test("an object that is not what its hash says, or is gone, is an error", async () => {
  const repo = createRepository({ a: "true\n" });
  const { mirror, resolve } = mirrorOf(repo.path);
  await resolve("main");
  const hash = repo.git("rev-parse", "main:a").trim();
  const file = join(mirror.objectsFolder, hash.slice(0, 2), hash.slice(2));
  rmSync(file);
  await expect(readBlobs(mirror, [hash])).rejects.toThrow("has lost");
  writeFileSync(file, deflateSync("blob 5\0fake\n"));
  await expect(readBlobs(mirror, [hash])).rejects.toThrow("corrupt");
});
