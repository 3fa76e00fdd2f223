import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { resolveAddress } from "@veto/git";
import { serveOverHttps } from "@veto/git/testing";
import { expect, test } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { commandsOf, createFixture, PLAIN, verdictOf } from "../testing/fixture.ts";

const NO_COMMIT = "1".repeat(40);
const listing = (path, url) => `[submodule "a.b"]\n\tpath = ${path}\n\turl = ${url}\n`;

/** Commits, on the branch that is checked out, a submodule that is not. */
function pin(repo, path, hash, edits = {}) {
  repo.git("update-index", "--add", "--cacheinfo", `160000,${hash},${path}`);
  repo.git("checkout", "--", path);
  return repo.commit(edits);
}

/** `app` has the submodule `vendor/lib`, whose file `answer` its test reads. */
function project({ policy = {}, url = "../lib" } = {}) {
  const rules = { ...PLAIN, test: { run: "grep -qx 42 vendor/lib/answer" }, ...policy };
  const app = createRepository({ ".veto.yml": JSON.stringify(rules) });
  const lib = createRepository({ answer: "42\n" }, join(dirname(app.path), "lib"));
  pin(app, "vendor/lib", lib.base, { ".gitmodules": listing("vendor/lib", url) });
  const change = (hash = lib.base, edits = { notes: "new\n" }) => {
    app.git("checkout", "-q", "--detach", "main");
    const head = pin(app, "vendor/lib", hash, edits);
    app.git("branch", `at-${head}`);
    app.git("checkout", "-q", "main");
    return { kind: "commit", repo: app.path, base: "main", head };
  };
  return { app, lib, change };
}

test.each([
  ["../lib", "https://example.test/org/app.git", "https://example.test/org/lib"],
  ["../../other/lib.git", "https://example.test/org/app/", "https://example.test/other/lib.git"],
  ["./lib", "/srv/app", "/srv/app/lib"],
  ["../lib", "file:///srv/app", "file:///srv/lib"],
  ["../lib", "git@example.test:app", "git@example.test:lib"],
  ["../lib", "ssh://git@example.test:22/org/app", "ssh://git@example.test:22/org/lib"],
  ["../../evil.test/lib", "https://example.test/app", "https://example.test/../evil.test/lib"],
  ["https://ann:pw@example.test/lib", "/srv/app", "https://example.test/lib"],
])("%s beside %s is %s", (url, parent, address) => {
  expect(resolveAddress(url, parent)).toBe(address);
});

test.each([true, false])("each side runs with its own commit of a submodule (overlays: %s)", async (overlays) => {
  const { review } = createFixture({ sandboxOptions: { overlays } });
  const { lib, change } = project();
  const kept = await review(change());
  expect([verdictOf(kept), kept.warnings]).toEqual([["passed"], []]);
  expect(verdictOf(await review(change(lib.commit({ answer: "41\n" }))))).toEqual(["rejected", "tests_failed"]);
});

test("`submodules: false` turns them off", async () => {
  const { review } = createFixture();
  const off = await review(project({ policy: { submodules: false } }).change());
  expect(verdictOf(off)).toEqual(["inconclusive", "base_broken"]);
  expect(off.warnings).toContainEqual(expect.objectContaining({ code: "submodules_not_fetched" }));
});

test("nested submodules are there, git finds them up to date, and no other commit shows", async () => {
  const run = [
    "grep -qx deep vendor/lib/inner/file",
    'test -z "$(git status --porcelain)"',
    "git submodule update --init --recursive",
    'test "$(git -C vendor/lib cat-file --batch-all-objects --batch-check | grep -c commit)" = 1',
  ];
  const { lib, change } = project({ policy: { test: { run: run.join(" && ") } } });
  const inner = createRepository({ file: "deep\n" }, join(dirname(lib.path), "inner"));
  const task = change(
    pin(lib, "inner", inner.base, { ".gitmodules": `\uFEFF${listing("inner", "../inner").replaceAll("\n", "\r\n")}` }),
  );
  const { review, log } = createFixture();
  const manifest = await review(task);
  expect(verdictOf(manifest), log(manifest)).toEqual(["passed"]);
});

test("a missing commit is the change's fault only if the change pointed at it", async () => {
  const { review } = createFixture();
  const { app, change } = project();
  expect(verdictOf(await review(change(NO_COMMIT)))).toEqual(["rejected", "content_missing"]);
  pin(app, "vendor/lib", NO_COMMIT);
  expect(verdictOf(await review(change(NO_COMMIT)))).toEqual(["inconclusive", "commit_missing"]);
  expect(verdictOf(await review(change("2".repeat(40))))).toEqual(["inconclusive", "commit_missing"]);
});

test("a repository that cannot be reached is not the change's fault, even with the base in the cache", async () => {
  const { review } = createFixture();
  const { lib, change } = project();
  await review(change());
  const task = change(lib.commit({ notes: "more\n" }));
  rmSync(lib.path, { recursive: true });
  expect(verdictOf(await review(task))).toEqual(["inconclusive", "repo_unreachable"]);
});

test("a repository outside the list is not fetched, and not taken from the cache either", async () => {
  const { review } = createFixture();
  const { lib, change } = project();
  const task = change();
  const refusing = { whyNotToFetch: async (repo) => `${repo} is not allowed` };
  const message = `the submodule vendor/lib is not fetched: ${lib.path} is not allowed`;
  expect((await review(task, refusing)).reasons).toMatchObject([{ code: "repo_unreachable", message }]);
  await review(task);
  expect((await review(task, refusing)).reasons).toMatchObject([{ code: "repo_unreachable", message }]);
});

test("a change cannot read the held-out tests by making them a submodule", async () => {
  const held_out = { repo: "https://example.test/org/lib.git", files: ["test/**"] };
  const manifest = await createFixture().review(project({ policy: { test: { run: "true", held_out } } }).change());
  expect(manifest.reasons).toMatchObject([{ message: expect.stringContaining("may contain the held-out tests") }]);
});

test.each([
  listing("vendor/lib", "ext::sh -c id"),
  listing("vendor/lib", "-u/x"),
  listing("vendor/lib", "lib"),
  "[broken",
])("a change that makes .gitmodules %j is rejected before anything runs", async (text) => {
  const { lib, change } = project();
  const manifest = await createFixture().review(change(lib.base, { ".gitmodules": text }));
  expect([verdictOf(manifest), commandsOf(manifest)]).toEqual([["rejected", "content_missing"], []]);
});

test("on a server, a submodule is fetched with the worker's credentials, and may not be a folder", async () => {
  const { app, lib, change } = project();
  const { url, envFor } = await serveOverHttps(app.path, "password");
  const { review } = createFixture({ env: envFor("password") });
  expect(verdictOf(await review({ ...change(), repo: url }))).toEqual(["passed"]);
  const local = change(lib.base, { ".gitmodules": listing("vendor/lib", lib.path) });
  expect((await review({ ...local, repo: url })).reasons).toMatchObject([
    { message: expect.stringContaining("is a folder") },
  ]);
});

test("a working copy's own clone of a submodule stands in for an absent neighbour", async () => {
  const { app, lib, change } = project({ url: "../elsewhere.git" });
  const [task, ahead] = [change(), change(NO_COMMIT)];
  app.git("clone", "-q", lib.path, "vendor/lib");
  const { review } = createFixture();
  expect(verdictOf(await review(task))).toEqual(["passed"]);
  expect(verdictOf(await review(ahead))).toEqual(["inconclusive", "commit_missing"]);
});

test("a submodule that git would not fetch is an empty folder, with a warning", async () => {
  const { change } = project({ policy: { test: { run: "true" } }, url: "../lib\n\tupdate = none" });
  const manifest = await createFixture().review(change(NO_COMMIT));
  expect([verdictOf(manifest), manifest.warnings]).toMatchObject([["passed"], [{ code: "submodules_not_fetched" }]]);
});

test("a submodule that exceeds limits.disk_mb is not written", async () => {
  const { lib, change } = project({ policy: { limits: { disk_mb: 1 } } });
  const manifest = await createFixture().review(change(lib.commit({ large: Buffer.alloc(2 ** 21) })));
  expect([verdictOf(manifest), commandsOf(manifest)]).toEqual([["rejected", "limit_exceeded"], []]);
});

test("bootstrap.inputs reaches into a submodule, and so does the sign-off for a secret", async () => {
  const bootstrap = { run: "cp vendor/lib/answer built", inputs: ["**/answer"], secrets: ["TOKEN"] };
  const { lib, change } = project({ policy: { bootstrap, test: { run: "grep -qx 42 built" } } });
  const { review } = createFixture();
  const secrets = async () => [{ name: "TOKEN", value: "a secret", version: "1" }];
  expect(verdictOf(await review(change(), { secrets }))).toEqual(["passed"]);
  const bumped = await review(change(lib.commit({ answer: "43\n" })), { secrets });
  expect(verdictOf(bumped)).toEqual(["inconclusive", "signoff_required"]);
});
