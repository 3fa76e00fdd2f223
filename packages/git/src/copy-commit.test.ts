import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { copyCommit } from "./copy-commit.ts";
import { mirrorOf } from "./testing/mirror.ts";

async function warm() {
  const repo = createRepository({ "src/deep/a.js": "1\n", "src/b.js": "2\n", "docs/c.md": "3\n" });
  const { mirror, resolve } = mirrorOf(repo.path);
  await resolve(repo.base);
  const fileOf = (name) => join(repo.path, ".git/objects", repo.git("rev-parse", name).trim().replace(/^../, "$&/"));
  return { repo, mirror, resolve, fileOf };
}

test("a small commit on this machine arrives whole without a fetch", async () => {
  const { repo, mirror, resolve } = await warm();
  const head = repo.commit({ "src/deep/a.js": "4\n", "new/folder/é.js": "5\n", "docs/c.md": null });
  const git = vi.spyOn(mirror, "git");
  expect(await resolve(head)).toEqual([head]);
  expect(git.mock.calls.filter(([args]) => args.includes("fetch"))).toEqual([]);
  expect(await mirror.run(["fsck", "--full"])).toMatchObject({ exitCode: 0, complaint: "" });
  expect(String(await mirror.git(["show", `${head}:new/folder/é.js`]))).toBe("5\n");
});

test("any other commit is left to git", async () => {
  const cases = {
    "its parent is new too": ({ repo }) => repo.commit({ a: "1\n" }) && repo.commit({ a: "2\n" }),
    "it is large": ({ repo }) =>
      repo.commit(Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`f${n}`, `${n}`]))),
    "it is packed": ({ repo }) => [repo.commit({ a: "x\n" }), repo.git("gc", "-q")][0],
  };
  for (const [name, commit] of Object.entries(cases)) {
    const world = await warm();
    const head = commit(world);
    await copyCommit(world.mirror, head);
    expect(world.mirror.lacking([head]), name).toEqual([head]);
    expect(await world.resolve(head), name).toEqual([head]);
  }
});

test("an object that is absent, is not what its name says or is a pipe is not copied", async () => {
  for (const replace of [
    () => {},
    (path, other) => writeFileSync(path, readFileSync(other)),
    (path) => execFileSync("mkfifo", [path]),
  ]) {
    const { repo, mirror, fileOf } = await warm();
    const head = repo.commit({ "src/b.js": "6\n" });
    const [path, other] = [fileOf(`${head}:src/b.js`), fileOf(`${head}:docs/c.md`)];
    rmSync(path);
    replace(path, other);
    await copyCommit(mirror, head);
    expect(mirror.lacking([head])).toEqual([head]);
  }
});
