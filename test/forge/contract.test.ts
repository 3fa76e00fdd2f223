// One suite for every forge: Gitea is real, and GitHub and GitLab are stand-ins.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findSigners, findSignoffRight, LandingClone, openForge, readStanding } from "@veto/forge";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { startGitea } from "../../scripts/demo/gitea.mjs";
import { createAccounts } from "./gitea.ts";
import { ROLES } from "./shop.ts";
import { startGitHub } from "./stand-ins/github.ts";
import { startGitLab } from "./stand-ins/gitlab.ts";
import { refuse } from "./stand-ins/model.ts";

const FILES = { CODEOWNERS: "billing/ @Lead\nshipping/ @acme/core\n.veto.yml @lead\n" };
const EVENTS = { approves: "APPROVED", rejects: "REQUEST_CHANGES" };

/** A real Gitea, with the controls that the stand-ins have. */
async function startRealGitea(folder) {
  const gitea = await startGitea(folder);
  const users = await createAccounts(gitea);
  const members = Object.entries(ROLES).map(([login, role]) => [users[login], role]);
  const repo = await gitea.repository("app", { files: FILES, members, isPrivate: true, isProtected: false });
  return {
    ...{ url: gitea.url, stop: gitea.stop, token: users.veto.token, violations: [] },
    git: (...args) => repo.fetchMain().then(() => repo.git(...args)),
    branch: (name, edits) => repo.commit(name, edits).then(() => repo.push(name)),
    propose: (branch, edits, { draft = false, pusher = "author" } = {}) =>
      repo.propose(users.author, branch, edits, { title: `${draft ? "WIP: " : ""}${branch}`, pusher: users[pusher] }),
    async push(number, edits, by = "author") {
      const { ref } = (await repo.pull(number)).head;
      const head = await repo.commit(ref, edits, ref);
      await repo.push(ref, repo.fullName, users[by]);
      const timeline = async () => JSON.stringify(await repo.api("GET", `/issues/${number}/timeline`));
      await expect.poll(timeline, { interval: 200 }).toContain(head);
      return head;
    },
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
    setStatus: (login, head, context, state) => repo.api("POST", `/statuses/${head}`, { context, state }, users[login]),
    requestedReviews: async (number) => (await repo.pull(number)).requested_reviewers.map(({ login }) => login),
    async commitOnMain(edits) {
      await repo.fetchMain();
      await repo.commit("main", edits);
      await repo.push("main");
    },
    async setRule({ approvals = 0, checks = [], mergers, bindsVeto = false, method = "merge" }) {
      await repo.api("PATCH", "", { has_pull_requests: true, default_merge_style: method });
      for (const { rule_name } of await repo.api("GET", "/branch_protections")) {
        await repo.api("DELETE", `/branch_protections/${rule_name}`);
      }
      if (approvals === 0 && checks.length === 0 && !mergers && !bindsVeto) return;
      await repo.api("POST", "/branch_protections", {
        ...{ rule_name: "ma*", enable_push: !bindsVeto, required_approvals: approvals },
        ...{ enable_status_check: true, status_check_contexts: ["veto", ...checks] },
        ...(mergers && { enable_merge_whitelist: true, merge_whitelist_usernames: mergers }),
      });
    },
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
  let [world, forge, repo, clone] = [];
  const green = { state: "success", description: "passed", url: "http://veto.invalid/1" };
  const tipOf = async (branch) => (await repo.branch(branch)).tip;
  beforeAll(async () => {
    world = await start(folder, FILES);
    forge = await openForge(kind, {
      url: world.url,
      credential: asApp ? world.app : { token: world.token ?? "secret" },
    });
    repo = forge.repository("owner/app");
    const { address } = await repo.describe();
    clone = new LandingClone({
      folder: join(folder, "landing"),
      address,
      env: process.env,
      token: repo.writeToken,
      account: "veto",
    });
    if (world.quirks) world.quirks.takesLoopbackHooks = true;
  });
  afterEach(() => expect(world.violations.splice(0)).toEqual([]));
  afterAll(async () => {
    await world?.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  test("it knows its account, the repository and who may write to it", async () => {
    expect(await forge.whoami()).toBe(asApp ? "veto[bot]" : "veto");
    expect(await repo.describe()).toEqual({
      ...{ name: "owner/app", defaultBranch: "main", isPrivate: true },
      address: expect.stringMatching(/^http:.*app\.git$/),
    });
    const may = await Promise.all(["maintainer", "lead", "reader", "nobody"].map((login) => repo.role(login)));
    expect(may).toEqual(["maintain", "write", "read", "none"]);
    expect(await forge.repositories("owner")).toEqual(["owner/app"]);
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
    expect(await repo.branch("none")).toBeUndefined();
    expect(await repo.firstFile(first.head, ["docs/none", "one", "CODEOWNERS"])).toBe("1");
    expect(await repo.firstFile(first.head, ["none"])).toBeUndefined();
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
    await repo.retarget(3, "release");
    expect(await isUnchanged()).toBe(false);
  });

  test("an owner, a team's member and a maintainer may sign off, and no other writer, bot or pusher", async () => {
    const { number } = await world.propose("asks", { CODEOWNERS: "* @writer\n" }, { pusher: "maintainer" });
    const place = { repo, connection: { kind, account: await forge.whoami() } };
    const needed = ["billing/a", "shipping/a", ".veto.yml"].map((file) => ({ item: file, file }));
    needed.push({ item: "both", files: ["billing/a", "shipping/a"] });
    async function rightOf(login, { signers = [], on = 1 } = {}) {
      const pull = await repo.pull(on);
      const subject = { base: pull.head, policy_from: await tipOf("main") };
      const all = await findSigners(place, { subject, policy: { signers }, signoff: { needed } });
      return findSignoffRight(place, { pull, login, signers: all }, (name) => name);
    }
    expect((await rightOf("lead")).items).toEqual(["billing/a", ".veto.yml"]);
    expect((await rightOf("member")).items).toEqual(["shipping/a"]);
    expect(await rightOf("maintainer")).toEqual({ items: needed.map(({ item }) => item) });
    for (const signers of [["writers"], ["@writer"]]) {
      expect((await rightOf("writer", { signers })).items).toEqual(["billing/a", "shipping/a", "both"]);
    }
    const refused = (why) => ({ items: [], refusal: expect.stringMatching(why) });
    expect(await rightOf("writer", { on: number })).toEqual(refused(/ask @Lead or a maintainer.*@acme\/core/));
    expect(await rightOf("author", { signers: ["writers"] })).toEqual(refused(/the author/));
    for (const bot of ["helper", await forge.whoami()]) expect(await rightOf(bot)).toEqual(refused(/a bot/));
    await world.push(number, { more: "1" }, "lead");
    for (const pusher of ["maintainer", "lead"]) {
      await expect.poll(() => rightOf(pusher, { on: number })).toEqual(refused(/whoever pushed/));
    }
    await repo.requestReview(await repo.pull(1), "lead");
    expect(await world.requestedReviews(1)).toEqual(["lead"]);
  });

  test("it sees that someone else has set its status", async () => {
    const pull = await repo.pull(1);
    const [pending, red] = ["pending", "failure"].map((state) => ({ ...green, state }));
    for (const status of [pending, pending, red]) await repo.setStatus(pull.head, status, pull);
    expect(await world.status(pull.head)).toMatchObject({ context: "veto", state: "failure" });
    expect(await repo.showsStatus(pull, red)).toBe(true);
    await world.setStatus("writer", pull.head, "veto", "success");
    expect([await repo.showsStatus(pull, red), await repo.showsStatus(pull, green)]).toEqual([false, false]);
  });

  test("approvals, other required checks and the list of who may merge hold, although Veto's account is exempt", async () => {
    const pull = await repo.pull(1);
    const obstacle = () => repo.gate.obstacle(pull, { isUpToDate: true });
    await world.setRule({ approvals: 1, checks: ["ci"], mergers: ["lead", "veto"] });
    await repo.setStatus(pull.head, green, pull);
    await world.setStatus("writer", pull.head, "ci", "success");
    expect(await obstacle()).toMatch(/approv/);
    await world.review("lead", 1, "approves");
    expect(await obstacle()).toBeUndefined();
    await world.setStatus("writer", pull.head, "ci", "pending");
    expect([await obstacle(), await repo.gate.isBeingChecked(pull)]).toEqual([
      expect.stringMatching(/check|ci_must_pass/),
      true,
    ]);
    await world.setStatus("writer", pull.head, "ci", "success");
    expect(await repo.gate.isBeingChecked(pull)).toBe(false);
    expect(await repo.gate.refusal("lead", "main")).toBeUndefined();
    expect(await repo.gate.refusal("writer", "main")).toMatch(/only these merge: lead/);
    await world.setRule({});
  });

  test("a push lands the tree that git's merge gives, only on the tip that it was made for, and the pull request is merged", async () => {
    const pull = await repo.pull(1);
    const prepare = async () => {
      const tip = await tipOf("main");
      const commit = await clone.prepare({ method: "merge", tip, head: pull.head, message: "Merge", atMs: Date.now() });
      return { from: tip, to: commit.hash, commit };
    };
    const stale = await prepare();
    await world.commitOnMain({ direct: "1" });
    expect(await clone.push("main", stale)).toEqual({ moved: true });
    const fresh = await prepare();
    await world.setRule({ bindsVeto: true });
    expect(await repo.gate.ways("main")).toMatchObject({ mayPush: false });
    expect(await clone.push("main", fresh)).toEqual({ refused: expect.stringMatching(/\w/) });
    await world.setRule({});
    expect(await repo.gate.ways("main")).toMatchObject({ method: "merge", mayPush: true });
    expect(await clone.push("main", fresh)).toEqual({ pushed: true });
    await repo.markMerged?.(pull, fresh.to);
    expect([(await repo.pull(1)).state, await tipOf("main")]).toEqual(["merged", fresh.to]);
    expect(fresh.commit).toMatchObject({
      parents: [fresh.from, pull.head],
      tree: await world.git("rev-parse", "main^{tree}"),
    });
    expect(await world.git("ls-tree", "--name-only", "main")).toBe("CODEOWNERS\ndirect\none");
  });

  test("it lands as the repository's settings say", async () => {
    for (const method of ["squash", "rebase", "merge"]) {
      await world.setRule({ method });
      expect(await repo.gate.ways("main")).toMatchObject({ method });
    }
  });

  test("it names what lets a change round Veto, and protecting closes that and leaves Veto able to push", async () => {
    expect(await repo.gate.gaps("main")).toContainEqual(expect.stringMatching(/^No rule/));
    for (let twice = 0; twice < 2; twice += 1) await repo.gate.protect("main");
    const remaining = kind === "github" && !asApp ? [expect.stringContaining("names Veto's App")] : [];
    expect(await repo.gate.gaps("main")).toEqual(remaining);
    expect([(await repo.branch("main")).isProtected, (await repo.gate.ways("main")).mayPush]).toEqual([true, true]);
    expect(await repo.gate.refusal("maintainer", "main")).toBeUndefined();
  });

  if (kind === "gitlab") {
    test("its status joins the merge request's own pipeline, also a fork's or a later one, and hides no failure", async () => {
      const pull = await repo.pull(2);
      await repo.setStatus(pull.head, green, pull);
      world.pipelines.start(2, "failed");
      expect(await repo.showsStatus(pull, green)).toBe(false);
      await repo.setStatus(pull.head, green, pull);
      expect(world.pipelines.ofPull(world.pull(2)).map(({ status }) => status)).toEqual(["success", "failed"]);
      world.pipelines.post(1, pull.head, { name: "veto", state: "success", ref: "another" });
      expect(await repo.gate.obstacle(pull, { isUpToDate: true })).toContain("own pipeline");

      world.pull(2).isFork = true;
      const { jobs } = world.pipelines.start(2, "success");
      await repo.setStatus(pull.head, green, await repo.pull(2));
      expect(jobs.veto).toMatchObject({ status: "success" });
    });

    test("a reaction does not undo a note's rejection, a disabled webhook is seen, and merge trains are left alone", async () => {
      const note = world.say("critic", 2, '{"pass": false}');
      world.edit(note.id, note.body);
      expect(readStanding(await repo.reviews(2), "critic", { heads: [] }).rejection).toMatchObject({ id: note.id });
      await repo.installHook(world.url, "secret");
      expect(await repo.isHookDisabled(world.url)).toBe(false);
      world.hooks[0].alert_status = "disabled";
      expect(await repo.isHookDisabled(world.url)).toBe(true);
      world.settings.merge_trains_enabled = true;
      expect(await repo.gate.refusal("maintainer", "main")).toContain("merge trains");
    });
  }

  if (!asApp) return;
  test("linear history rules out a merge commit, and an App or Copilot is a bot with no role", async () => {
    world.rulesets[0].rules.push({ type: "required_linear_history" });
    expect(await repo.gate.ways("main")).toMatchObject({ method: "squash" });
    for (const app of ["agent[bot]", "Copilot"])
      expect([await repo.isBot(app), await repo.role(app)]).toEqual([true, "none"]);
  });

  test("it recovers from a wrong clock and from a new token's 401", async () => {
    world.quirks.clockBehindS = 300;
    let isNew = true;
    world.faults.request = (line, answer) => {
      if (!isNew || !line.endsWith("/app")) return answer();
      isNew = false;
      return refuse(401, "Bad credentials");
    };
    const fresh = await openForge(kind, { url: world.url, credential: world.app });
    expect([(await fresh.repository("owner/app").describe()).name, isNew]).toEqual(["owner/app", false]);
    world.quirks.clockBehindS = 0;
  });

  test("one installation's rate limit pauses neither another nor the making of tokens", async () => {
    const limited = forge.repository("other/app");
    world.quirks.spent.push(8);
    await expect(limited.describe()).rejects.toMatchObject({ status: 429 });
    const sent = world.requests.length;
    await expect(limited.describe()).rejects.toMatchObject({ status: 429 });
    expect(world.requests).toHaveLength(sent);
    expect([(await repo.describe()).name, await limited.mintReadToken()]).toEqual(["owner/app", expect.any(String)]);
  });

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
