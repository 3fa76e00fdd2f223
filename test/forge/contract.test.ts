// One suite for every forge: Gitea is real, and GitHub and GitLab are stand-ins.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openForge } from "@veto/forge";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { startGitea } from "../../scripts/demo/gitea.mjs";
import { startGitHub } from "./stand-ins/github.ts";
import { startGitLab } from "./stand-ins/gitlab.ts";

// `lib.txt` sorts between `lib` as a file and `lib` as a folder.
const FILES = { "lib/a.txt": "a", "lib.txt": "b", "é.txt": "c" };
const EVENTS = { approves: "APPROVED", rejects: "REQUEST_CHANGES" };

/** A real Gitea, with the controls that the stand-ins have. */
async function startRealGitea(folder) {
  const gitea = await startGitea(folder);
  const users = {};
  const roles = { veto: "admin", author: "write", lead: "write", reader: "read" };
  for (const login of Object.keys(roles)) users[login] = await gitea.user(login);
  const members = Object.entries(roles).map(([login, role]) => [users[login], role]);
  const repo = await gitea.repository("app", { files: FILES, members, isPrivate: true });
  return {
    ...{ url: gitea.url, stop: gitea.stop, token: users.veto.token, violations: [] },
    git: (...args) => repo.fetchMain().then(() => repo.git(...args)),
    branch: (name, edits) => repo.commit(name, edits).then(() => repo.push(name)),
    propose: (branch, edits, { draft = false } = {}) =>
      repo.propose(users.author, branch, edits, { title: `${draft ? "WIP: " : ""}${branch}` }),
    async push(number, edits) {
      const { ref } = (await repo.pull(number)).head;
      const head = await repo.commit(ref, edits, ref);
      await repo.push(ref);
      const timeline = async () => JSON.stringify(await repo.api("GET", `/issues/${number}/timeline`));
      await expect.poll(timeline, { interval: 200 }).toContain(head);
      return head;
    },
    retarget: (number, base) => repo.api("PATCH", `/pulls/${number}`, { base }),
    say: (login, number, body) => repo.say(users[login], number, body),
    review: (login, number, stance) =>
      repo
        .pull(number)
        .then(({ head }) =>
          repo.api(
            "POST",
            `/pulls/${number}/reviews`,
            { event: EVENTS[stance], body: "…", commit_id: head.sha },
            users[login],
          ),
        ),
    status: (head) => repo.status(head).then((status) => ({ ...status, state: status.status })),
    hookUrls: async () => (await repo.api("GET", "/hooks")).map(({ config }) => config.url),
  };
}

describe.for([
  { name: "Gitea", kind: "gitea", start: startRealGitea },
  { name: "GitHub, with a token", kind: "github", start: startGitHub },
  { name: "GitHub, as an App", kind: "github", start: startGitHub, asApp: true },
  { name: "GitLab", kind: "gitlab", start: startGitLab },
])("$name", ({ kind, start, asApp }) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "veto-forge-")));
  let [world, forge, repo] = [];
  beforeAll(async () => {
    world = await start(folder, FILES);
    forge = await openForge(kind, {
      url: world.url,
      credential: asApp ? world.app : { token: world.token ?? "secret" },
    });
    repo = forge.repository("owner/app");
  });
  afterEach(() => expect(world.violations.splice(0)).toEqual([]));
  afterAll(async () => {
    await world?.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  test("it knows its account, the repository and who may write to it", async () => {
    expect(await forge.whoami()).toBe(asApp ? "veto[bot]" : "veto");
    expect(await repo.describe()).toEqual({
      ...{ name: "owner/app", defaultBranch: "main", isPrivate: true, method: "merge" },
      address: expect.stringMatching(/^http:.*app\.git$/),
    });
    const may = await Promise.all(["lead", "reader", "nobody"].map((login) => repo.mayWrite(login)));
    expect(may).toEqual([true, false, false]);
  });

  test("a wrong token is an error with the forge's status", async () => {
    const stranger = await openForge(kind, { url: world.url, credential: { token: "wrong" } });
    await expect(stranger.whoami()).rejects.toMatchObject({ name: "ForgeError", status: 401 });
  });

  test("installing a webhook twice leaves one, and leaves those of others alone", async () => {
    const urls = async () => ((await world.hookUrls?.()) ?? world.hooks.map(({ url }) => url)).sort();
    const [other, third, own] = ["a", "b", "c"].map((name) => `${world.url}/hooks/${name}`);
    for (const url of [other, third, own, own]) await repo.installHook(url, "secret");
    expect(await urls()).toEqual([other, third, own]);
    for (const url of [other, third, own]) await repo.removeHook(url);
    expect(await urls()).toEqual([]);
  });

  test("it lists every open pull request, past the first page", async () => {
    const first = await world.propose("feature/one", { one: "1" });
    await world.propose("two", { two: "2" }, { draft: true });
    await world.propose("three", { three: "3" });
    const pulls = await repo.openPulls();
    expect(pulls.map(({ number, draft }) => [number, draft])).toEqual([
      [1, false],
      [2, true],
      [3, false],
    ]);
    const source = { branch: "feature/one", isFork: false };
    expect(await repo.pull(1)).toMatchObject({ ...first, state: "open", author: "author", branch: "main", source });
    expect(await repo.pull(99)).toBeUndefined();
    expect(await repo.branch("feature/one")).toEqual({ tip: first.head, isProtected: false });
    expect([await repo.branch("none"), (await repo.branch("main")).isProtected]).toEqual([undefined, true]);
  });

  test("comments come whole and in order, and an edit keeps the comment's id", async () => {
    const { id } = await repo.putComment(2, "first");
    for (const body of ["a", "b", "c", "d"]) await world.say("lead", 2, body);
    expect(await repo.putComment(2, "second", id)).toMatchObject({ id, author: await forge.whoami() });
    const comments = await repo.comments(2);
    expect(comments.map(({ body }) => body)).toEqual(["second", "a", "b", "c", "d"]);
    expect(comments[1]).toMatchObject({ author: "lead", updatedAtMs: comments[1].createdAtMs });
  });

  test("a review and a comment are tied to the head and the base that they were written on", async () => {
    const isUnchanged = async () => repo.isUnchangedSince(await repo.pull(3), (await repo.comments(3)).at(-1));
    const { head } = await repo.pull(3);
    await world.review("lead", 3, "approves");
    await world.say("author", 3, "/veto merge");
    expect(await isUnchanged()).toBe(true);
    const pushed = await world.push(3, { three: "4" });
    expect(await isUnchanged()).toBe(false);
    await world.review("reader", 3, "rejects");
    expect((await repo.reviews(3)).filter(({ stance }) => stance !== "comments")).toMatchObject([
      { author: "lead", stance: "approves", head },
      { author: "reader", stance: "rejects", head: pushed },
    ]);
    await world.say("author", 3, "/veto merge");
    expect(await isUnchanged()).toBe(true);
    await world.branch("release", { release: "1" });
    await world.retarget(3, "release");
    expect(await isUnchanged()).toBe(false);
  });

  test("a merge needs the status and the very head, and gives the tree that git does", async () => {
    const pull = await repo.pull(1);
    const { tip } = await repo.branch("main");
    const setStatus = (state) => repo.setStatus(pull.head, { state, description: state, url: world.url }, pull);
    const merge = async (given) => {
      const answer = await repo.merge(given, "merge");
      return /try again later/.test(answer.later) ? merge(given) : answer;
    };
    for (const state of ["pending", "pending", "failure"]) await setStatus(state);
    expect(await world.status(pull.head)).toMatchObject({ context: "veto", state: "failure" });
    expect(await merge(pull)).toEqual({ refused: expect.stringMatching(/\w/) });
    await setStatus("success");
    expect(await merge({ ...pull, head: tip })).toEqual({ later: expect.stringMatching(/head/i) });
    expect(await merge(pull)).toEqual({ merged: true });
    const { state, landedAs } = await repo.pull(1);
    expect([state, landedAs]).toEqual(["merged", await world.git("rev-parse", "main")]);
    expect(await repo.commit(landedAs)).toEqual({
      parents: [tip, pull.head],
      tree: await world.git("rev-parse", "main^{tree}"),
    });
  });

  if (!asApp) return;
  test("it annotates 50 places a request, and makes a token that reads one repository", async () => {
    const annotations = Array.from({ length: 120 }, (_, line) => ({
      file: "a",
      line,
      level: "failure",
      title: "t",
      message: "m",
    }));
    await repo.annotate((await repo.pull(2)).head, annotations, world.url);
    expect(world.checkRuns.map(({ output }) => output.annotations.length)).toEqual([120]);
    expect(world.minted.get(await repo.mintReadToken())).toEqual({
      repositories: ["app"],
      permissions: { contents: "read" },
    });
  });
});
