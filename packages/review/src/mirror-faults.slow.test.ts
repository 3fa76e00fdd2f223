import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { answerWithGit } from "@veto/git/testing";
import { findProgram } from "@veto/installation";
import { expect, onTestFinished, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { BREAKING, createChange, createFixture, HARMLESS, PROJECT, verdictOf } from "./testing/fixture.ts";

const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => pattern.test(path))
    .map((path) => join(folder, path));

/** Flips bits past the header, which is all that git reads of a file to check history. */
function corrupt(cacheFolder, hash) {
  const [path] = filesIn(cacheFolder, new RegExp(`mirror/.*/${hash.slice(0, 2)}/${hash.slice(2, 40)}$`));
  const bytes = readFileSync(path);
  bytes[bytes.length - 8] ^= 0xff;
  chmodSync(path, 0o600);
  writeFileSync(path, bytes);
}

/** The variables of a worker whose git starts with these lines. */
function withGit(lines) {
  const folder = scratchFolder();
  writeFiles(folder, { git: { script: `#!/bin/sh\n${lines}\nexec ${findProgram("git")} "$@"\n` } });
  return { PATH: `${folder}:${process.env.PATH}` };
}

const NOTES = `${randomBytes(2000).toString("hex")}\n`;

test("a good patch to a file that is corrupt in the mirror is applied to a fresh copy", async () => {
  const { repo } = createChange({ notes: `${NOTES}more\n` }, { ...PROJECT, notes: NOTES });
  const { review, cacheFolder } = createFixture();
  const task = { kind: "patch", repo: repo.path, base: repo.base, patch: repo.git("diff", "main", "change") };
  await review(task);
  corrupt(cacheFolder, repo.git("rev-parse", "main:notes"));
  expect(verdictOf(await review(task))).toEqual(["passed"]);
});

test("a corrupt file of the change is fetched afresh, whether the checkout or a test meets it", async () => {
  const { repo, task } = createChange({ notes: NOTES });
  const damage = () => corrupt(fixture.cacheFolder, repo.git("rev-parse", "change:notes"));
  let damages = 1;
  const fixture = createFixture({ hooks: { before: () => void (damages-- > 0 && damage()) } });
  const policy = { test: { run: "git log -p" } };
  expect(verdictOf(await fixture.review({ ...task, policy }))).toEqual(["passed"]);
  damage();
  expect(verdictOf(await fixture.review({ ...task, policy }))).toEqual(["passed"]);
});

test("an edit does not count as noticed because the mirror was damaged under its run", async () => {
  const { repo, task } = createChange({ "table.dat": NOTES });
  const policy = { paths: { unread: [] }, test: { run: "cat table.dat; git log -p" } };
  let damages = 1;
  const onCommand = (label) => {
    if (label === "undo" && damages-- > 0) corrupt(cacheFolder, repo.git("rev-parse", "change:table.dat"));
  };
  const { review, cacheFolder } = createFixture();
  const manifest = await review({ ...task, policy }, { onCommand });
  const exitCodes = manifest.run.commands.filter(({ step }) => step === "undo").map(({ exit_code }) => exit_code);
  expect([exitCodes[0], exitCodes.at(-1)]).toEqual([128, 0]);
  expect(verdictOf(manifest)).toEqual(["inconclusive", "signoff_required"]);
});

test("patches count towards the cache's limit", async () => {
  const { repo } = createChange();
  const { review, checker, cacheFolder } = createFixture({ cacheBytes: 400_000 });
  const mirrorsAfter = async (bytes) => {
    const patch = `--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+${randomBytes(bytes).toString("base64")}\n`;
    const manifest = await review({
      kind: "patch",
      repo: repo.path,
      base: repo.base,
      patch,
      policy: { test: { run: "true" } },
    });
    await checker.close();
    return [manifest.outcome, filesIn(cacheFolder, /mirror\/current$/).length];
  };
  expect([await mirrorsAfter(1), await mirrorsAfter(500_000)]).toEqual([
    ["passed", 1],
    ["passed", 0],
  ]);
});

test("what old patches and dead workers left in a mirror is removed", async () => {
  const { repo, task } = createChange();
  const { review, checker, cacheFolder } = createFixture();
  const { subject } = await review({
    kind: "patch",
    repo: repo.path,
    base: repo.base,
    patch: repo.git("diff", "main", "change").replace("is 42", "is so"),
  });
  await checker.close();
  const [mirror] = filesIn(cacheFolder, /mirror\/current\/content$/);
  writeFiles(mirror, { "objects/pack/tmp_pack_dead": "PACK" });
  for (const path of filesIn(mirror, /./)) utimesSync(path, 1, 1);
  expect(verdictOf(await review(task))).toEqual(["passed"]);
  await checker.close();
  const tree = join(mirror, "objects", subject.tree.slice(0, 2), subject.tree.slice(2));
  expect([existsSync(tree), filesIn(mirror, /tmp_pack/)]).toEqual([false, []]);
});

test("a fetch that is cancelled leaves no part of its pack", async () => {
  const files = Array.from({ length: 150 }, (_, n) => [`file-${n}`, randomBytes(2000).toString("hex")]);
  const repo = createRepository(Object.fromEntries(files));
  const server = createServer((request, response) => {
    const end = response.end.bind(response);
    response.end = (body) => (body.length > 100_000 ? response.write(body.subarray(0, -20_000)) : end(body));
    answerWithGit(dirname(repo.path), request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { review, cacheFolder } = createFixture();
  const stop = new AbortController();
  const task = {
    kind: "commit",
    repo: `http://127.0.0.1:${server.address().port}/repo`,
    head: repo.base,
    base: repo.base,
  };
  const reviewing = review(task, { signal: stop.signal });
  await expect.poll(() => filesIn(cacheFolder, /tmp_pack/)).toHaveLength(1);
  stop.abort(new Error("withdrawn"));
  await expect(reviewing).rejects.toThrow("withdrawn");
  expect(filesIn(cacheFolder, /tmp_pack/)).toEqual([]);
});

test("a blobless clone is explained, and the advice makes it work", async () => {
  const origin = createRepository({ ...PROJECT, ...BREAKING });
  origin.git("config", "uploadpack.allowFilter", "true");
  const [base, head, clone] = [origin.commit(PROJECT), origin.commit(HARMLESS), scratchFolder()];
  origin.git("clone", "-q", "--filter=blob:none", "--no-checkout", `file://${origin.path}`, clone);
  const { review } = createFixture();
  const task = { kind: "commit", repo: clone, base, head };
  const { outcome, reasons } = await review(task);
  expect([outcome, reasons[0].message]).toEqual(["inconclusive", expect.stringContaining("partial clone")]);
  for (const command of /`(git config.*)`/.exec(reasons[0].message)[1].split(" && ")) {
    origin.git("-C", clone, ...command.split(" ").slice(1));
  }
  expect(verdictOf(await review(task))).toEqual(["passed"]);
});

test("another user's repository is explained, and the advice makes it work", async () => {
  const { task } = createChange();
  const settings = join(scratchFolder(), "gitconfig");
  const env = { ...withGit("export GIT_TEST_ASSUME_DIFFERENT_OWNER=1"), GIT_CONFIG_GLOBAL: settings };
  const { review } = createFixture({ env });
  const manifest = await review(task);
  expect(verdictOf(manifest)).toEqual(["inconclusive", "repo_unreachable"]);
  const [, path] = /repository at '(.*?)'.*git config --global --add safe.directory/.exec(manifest.reasons[0].message);
  writeFileSync(settings, `[safe]\ndirectory = ${path}\n`);
  expect(verdictOf(await review(task))).toEqual(["passed"]);
});

test("a git that is too old for a merge is named", async () => {
  const { repo, task } = createChange();
  const env = withGit('case "$*" in *--version) echo git version 2.9.5; exit;; *--write-tree*) exit 129;; esac');
  const manifest = await createFixture({ env }).review({ ...task, base: repo.commit({ other: "" }), merge: true });
  expect(verdictOf(manifest)).toEqual(["inconclusive", "toolchain_missing"]);
  expect(manifest.reasons[0].message).toBe("Veto needs git 2.38 or later, and the git on PATH is 2.9.5");
});
