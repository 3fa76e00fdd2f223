import { createHash } from "node:crypto";
import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { mirrorOf } from "./testing/mirror.ts";
import { serveOverHttps, serveOverSsh } from "./testing/servers.ts";

const missing = (text) => ({ code: "commit_missing", message: expect.stringContaining(text) });

/** A commit on main that only `ref` leads to, or nothing if there is no `ref`. */
function hidden(repo, ref) {
  const hash = repo.git("commit-tree", "-p", "main", "-m", `For ${ref}`, "main^{tree}").trim();
  if (ref) repo.git("update-ref", ref, hash);
  return hash;
}

test("a commit can be named in every way that git names it", async () => {
  const repo = createRepository({ a: "1\n" });
  const tip = repo.commit({ a: "2\n" });
  repo.git("tag", "-a", "-m", "Release", "v1", repo.base);
  const [pull, loose] = [hidden(repo, "refs/pull/7/head"), hidden(repo)];
  const names = {
    main: tip,
    "heads/main": tip,
    HEAD: tip,
    "main~1": repo.base,
    "@^": repo.base,
    v1: repo.base,
    "v1^{commit}": repo.base,
    [repo.git("rev-parse", "v1").trim()]: repo.base,
    "refs/pull/7/head": pull,
    "pull/7/head": pull,
    [loose]: loose,
    [tip.toUpperCase()]: tip,
    [repo.base.slice(0, 7)]: repo.base,
    [pull.slice(0, 12)]: pull,
  };
  for (const [name, hash] of Object.entries(names)) {
    expect([name, ...(await mirrorOf(repo.path).resolve(name))]).toEqual([name, hash]);
  }
});

test("a name with two meanings is refused, and its full form is not", async () => {
  const repo = createRepository({ a: "1\n" });
  const tagged = hidden(repo, "refs/tags/main");
  const short = repo.base.slice(0, 7);
  repo.git("update-ref", `refs/heads/${short}`, tagged);
  repo.git("update-ref", `refs/heads/${repo.base}`, tagged);
  repo.git("update-ref", "refs/tags/refs/heads/main", tagged);
  const { resolve } = mirrorOf(repo.path);
  await expect(resolve("main")).rejects.toMatchObject(missing("refs/tags/main, refs/heads/main"));
  await expect(resolve(short)).rejects.toMatchObject(missing("ambiguous"));
  expect(await resolve("refs/heads/main", repo.base)).toEqual([repo.base, repo.base]);
});

test("a short hash that two commits share is refused", async () => {
  const repo = createRepository({ a: "1\n" });
  const start = repo.git("cat-file", "commit", "main");
  const hashOf = (text) => createHash("sha1").update(`commit ${text.length}\0${text}`).digest("hex");
  let n = 0;
  while (!hashOf(`${start}${n}`).startsWith(repo.base.slice(0, 4))) n += 1;
  writeFileSync(join(repo.path, "twin"), `${start}${n}`);
  repo.git("branch", "twin", repo.git("hash-object", "-w", "-t", "commit", "twin").trim());
  await expect(mirrorOf(repo.path).resolve(repo.base.slice(0, 4))).rejects.toMatchObject(missing("ambiguous"));
});

test("what is missing is named, and told apart from a repository that cannot be reached", async () => {
  const repo = createRepository({ a: "1\n" });
  const { resolve } = mirrorOf(repo.path);
  const absent = "1".repeat(40);
  await expect(resolve(hidden(repo), absent)).rejects.toMatchObject(missing(`no commit ${absent}`));
  await expect(resolve("nowhere")).rejects.toMatchObject(missing("no ref or commit nowhere"));
  await expect(resolve("main~5")).rejects.toMatchObject(missing("main~5 is not a commit"));
  await expect(resolve(repo.git("rev-parse", "main:a").trim())).rejects.toMatchObject(missing("not a commit"));
  await expect(mirrorOf(`${repo.path}-gone`).resolve(repo.base)).rejects.toMatchObject({ code: "repo_unreachable" });
});

test("a SHA-256 repository is refused by name", async () => {
  const { git } = createRepository({});
  const path = scratchFolder();
  git("init", "-q", "--object-format=sha256", "-b", "main", path);
  git("-C", path, "commit", "-q", "--allow-empty", "-m", "Start");
  await expect(mirrorOf(path).resolve("main")).rejects.toThrow("only SHA-1");
});

test("an ancestor of a mirrored commit needs no repository", async () => {
  const repo = createRepository({ a: "1\n" });
  const { resolve } = mirrorOf(repo.path);
  await resolve(repo.commit({ a: "2\n" }));
  renameSync(repo.path, `${repo.path}-gone`);
  expect(await resolve(repo.base)).toEqual([repo.base]);
});

test("a commit that a dead fetch left without its files is fetched again", async () => {
  const repo = createRepository({ a: "1\n" });
  const { mirror, resolve } = mirrorOf(repo.path);
  await mirror.git(["hash-object", "-w", "-t", "commit", "--stdin"], { input: repo.git("cat-file", "commit", "main") });
  expect(await mirror.holdsFilesOf([repo.base])).toBe(false);
  await resolve(repo.base);
  expect(await mirror.holdsFilesOf([repo.base])).toBe(true);
});

test("a server that gives out only what its refs point to still yields their ancestors", async () => {
  const repo = createRepository({ a: "1\n" });
  repo.commit({ a: "2\n" });
  const underPull = hidden(repo);
  repo.git(
    "update-ref",
    "refs/pull/1/head",
    repo.git("commit-tree", "-p", underPull, "-m", "More", "main^{tree}").trim(),
  );
  const { url, envFor } = await serveOverSsh(repo.path);
  const { resolve } = mirrorOf(url, envFor("right"));
  expect(await resolve(repo.base, underPull)).toEqual([repo.base, underPull]);
  await expect(resolve("1".repeat(40))).rejects.toMatchObject(missing("there is no commit"));
});

test("tidying bounds the mirror's refs, and loses no commit", async () => {
  const repo = createRepository({ a: "1\n" });
  const { mirror, resolve } = mirrorOf(repo.path);
  const commit = (n) => `commit refs/heads/main\ncommitter T <t@veto.invalid> ${n} +0000\ndata 0\n`;
  await mirror.git(["fast-import"], { input: Array.from({ length: 600 }, (_, n) => commit(n)).join("\n") });
  const hashes = (await mirror.git(["rev-list", "main"])).toString().trim().split("\n");
  for (let at = 0; at < hashes.length; at += 200) await mirror.fetch(hashes.slice(at, at + 200));
  rmSync(join(mirror.folder, "refs/heads/main"));
  await mirror.tidy();
  expect(readdirSync(join(mirror.folder, "refs/veto"))).toHaveLength(64);
  expect(await resolve(hashes[0])).toEqual([hashes[0]]);
  expect(await mirror.isSound()).toBe(true);
});

test("a server's refs for other pull requests are listed only for a name that nothing else fits", async () => {
  const repo = createRepository({ a: "1\n" });
  const [pull, branch] = [hidden(repo, "refs/pull/7/head"), hidden(repo, "refs/heads/refs/pull/9/head")];
  hidden(repo, "refs/pull/8/head");
  repo.git("tag", "-a", "-m", "Release", "v1", repo.base);
  const { url, envFor, answers } = await serveOverHttps(repo.path, "secret");
  const { resolve } = mirrorOf(url, envFor("secret"));
  const names = ["main", "v1", "HEAD", "refs/pull/7/head", branch.slice(0, 12)];
  expect(await resolve(...names)).toEqual([repo.base, repo.base, repo.base, pull, branch]);
  expect(answers.join("")).toContain("refs/pull/7/head");
  expect(answers.join("")).not.toContain("refs/pull/8");
  expect(await resolve("pull/7/head")).toEqual([pull]);
  for (const absent of ["refs/pull/9/head", "refs/pull/10/head"]) {
    await expect(resolve(absent)).rejects.toMatchObject(missing(`no ref or commit ${absent}`));
  }
});
