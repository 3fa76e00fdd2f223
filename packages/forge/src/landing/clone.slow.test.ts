import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { LandingClone } from "./clone.ts";

const folder = mkdtempSync(join(tmpdir(), "veto-landing-"));
afterAll(() => rmSync(folder, { recursive: true }));
const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=Ana", "-c", "user.email=ana@veto.invalid", ...args], { cwd: folder, env })
    .toString()
    .trim();
function commit(from, file, text, author = "Ana <ana@veto.invalid>") {
  if (from) git("checkout", "-q", "--detach", from);
  writeFileSync(join(folder, file), text);
  git("add", file);
  git("commit", "-q", "-m", `Write ${text}`, "--author", author);
  return git("rev-parse", "HEAD");
}
git("init", "-q");
git("config", "uploadpack.allowFilter", "true");
const root = commit(undefined, "a", "0");
const tip = commit(root, "main", "main");
const head = commit(commit(root, "a", "one", "Ben <ben@veto.invalid>"), "a", "two");
const clone = new LandingClone({
  folder: join(folder, "clone"),
  address: `file://${folder}`,
  env,
  token: async () => "",
  account: "veto",
});
const prepare = (method, rest = {}) => clone.prepare({ method, tip, head, message: "Title (#1)", atMs: 1e12, ...rest });
const log = (format, { hash }) =>
  git("--git-dir=clone", "log", "--first-parent", `--format=${format}`, `${tip}..${hash}`);

test("each method gives the tree of git's own merge, and the same commit every time", async () => {
  for (const method of ["merge", "squash", "rebase"]) {
    const made = await prepare(method);
    expect([made.tree, await prepare(method)]).toEqual([git("merge-tree", "--write-tree", tip, head), made]);
  }
});

test("a squash credits every author, and a rebase keeps each commit's", async () => {
  expect(log("%an|%cn|%B", await prepare("squash"))).toBe(
    "Ana|veto|Title (#1)\n\nCo-authored-by: Ben <ben@veto.invalid>",
  );
  expect(log("%an|%s", await prepare("rebase"))).toBe("Ana|Write two\nBen|Write one");
});

test("a head that has the right form lands as it is, and a conflict gives no commit", async () => {
  const ahead = commit(tip, "b", "b");
  for (const method of ["squash", "rebase"]) expect((await prepare(method, { head: ahead })).hash).toBe(ahead);
  const other = commit(tip, "a", "other");
  for (const method of ["merge", "rebase"]) expect(await prepare(method, { tip: other })).toBeUndefined();
});
