// Pull requests on a real Gitea, under `veto up`.
import { createHmac } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { veto as runVeto } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { OPERATOR_TOKEN, startService } from "../support/fleet.ts";
import { eventually, giteaForFile } from "./gitea.ts";
import { bad, billing, FILES, good, POLICY } from "./shop.ts";

const world = giteaForFile();
const { users } = world;

describe("a watched repository", () => {
  const settings = {
    VETO_DATA: join(world.folder, "data"),
    VETO_TOKEN: OPERATOR_TOKEN,
    VETO_ALLOWED_REPOS: "/nowhere",
    VETO_BACKOFF_S: "0.2",
    VETO_DRAIN_S: "5",
    // Only webhooks, and the poll at the start, can make these tests pass.
    VETO_FORGE_POLL_S: "3600",
  };
  let [repo, up, client] = [];
  const veto = (...args) => runVeto(args, { env: { ...settings, VETO_URL: up.url }, cwd: world.folder });
  const manifestOf = async (pull) => client.wait(await repo.reviewOf(pull));
  const addForge = (...more) => {
    const flags = ["--token-file", "token", "--fetch-token-file", "read-token", ...more];
    return veto("forge", "add", "work", "--kind", "Gitea", "--url", `${world.gitea.url}/`, ...flags);
  };
  const codeOf = async (pull) => /`\/veto signoff (\w+) WHY`/.exec(await repo.textOf(pull))?.[1];
  const isMerged = async ({ number }) => (await repo.pull(number)).merged;
  /** Has the account comment, and waits for Veto's answer to it. */
  async function expectRefusal(pull, login, command, why) {
    await repo.say(users[login], pull.number, command);
    await eventually(() => repo.textOf(pull)).toMatch(new RegExp(`from \`${login}\` was refused: .*${why}`));
  }
  async function start() {
    up = await startService(["up", "--workers", "2"], { env: settings });
    client = new VetoClient({ url: up.url, token: OPERATOR_TOKEN });
  }

  beforeAll(async () => {
    [repo] = await Promise.all([world.repository("shop"), start()]);
    writeFileSync(join(world.folder, "token"), `\uFEFF${users.veto.token}\r\n\r\n`);
    writeFileSync(join(world.folder, "read-token"), world.readToken);
    expect(await addForge()).toMatchObject({ code: 0 });
    for (const name of ["owner/shop", "Owner/Shop.git"]) {
      expect(await veto("forge", "watch", "work", name)).toMatchObject({ code: 0, err: "" });
    }
  });
  afterAll(() => up?.stop());

  test("it has one webhook, which must be signed, and a mistake in connecting is named", async () => {
    expect((await repo.api("GET", "/hooks")).map(({ config }) => config.url)).toEqual([`${up.url}/hooks/work`]);
    const wrong = { "x-gitea-signature": createHmac("sha256", "guess").update("{}").digest("hex") };
    for (const [name, headers] of [
      ["work", {}],
      ["work", wrong],
      ["other", wrong],
    ]) {
      expect((await fetch(`${up.url}/hooks/${name}`, { method: "POST", headers, body: "{}" })).status).toBe(401);
    }
    writeFileSync(join(world.folder, "wrong"), "wrong");
    const add = (...flags) => veto("forge", "add", "new", "--kind", "gitea", "--url", world.gitea.url, ...flags);
    const refusals = [
      [await add("--token-file", "wrong"), "the forge answers 401"],
      [await add(), "give either a token"],
      [await add("--token-file", "token", "--fetch-token-file", "token"), "one that can only read"],
      [await veto("forge", "watch", "work", "owner/none"), "cannot find owner/none"],
      [await veto("forge", "watch", "new", "owner/shop"), "no such forge"],
    ];
    for (const [result, why] of refusals) expect(result).toMatchObject({ code: 2, err: expect.stringContaining(why) });
    expect((await veto("forge", "list")).out).toMatch(/^work +gitea .* veto +default +- +owner\/shop$/m);
    const { token } = await client.createToken({ name: "admin", scopes: ["admin"] });
    await expect(new VetoClient({ url: up.url, token }).forges.watch("work", "a/b")).rejects.toThrow("operator");
  });

  test("a good pull request succeeds and a bad one fails, each with one comment that follows its pushes", async () => {
    const fine = await repo.propose(users.author, "fine", good("a"), { title: "@lead /veto merge" });
    const broken = await repo.propose(users.author, "broken", bad("a"));
    await eventually(() => Promise.all([fine, broken].map(repo.stateOf))).toEqual(["success", "failure"]);
    expect(await repo.textOf(broken)).toContain("`nothing-is-broken`");
    expect((await manifestOf(fine)).subject).toMatchObject({ head: fine.head, merged: true });
    await repo.say(users.lead, broken.number, "/veto merge");
    await eventually(() => repo.textOf(broken)).toContain("only a pull request whose review passes");

    const head = await repo.commit("broken", { "broken-a": null, ...good("b") }, "broken");
    await repo.push("broken");
    await eventually(() => repo.stateOf({ head })).toBe("success");
    const comments = await repo.ownComments(broken.number);
    expect(comments.map(({ body }) => body)).toEqual([expect.not.stringContaining("nothing-is-broken")]);

    const first = await repo.reviewOf(fine);
    await repo.say(users.author, fine.number, "/veto retry");
    await eventually(() => repo.reviewOf(fine)).not.toBe(first);
    const submitted = await veto("submit", "--repo", repo.address, "--head", "fine", "--wait");
    expect(submitted).toMatchObject({ code: 0 });
  });

  test("a sign-off counts from an owner, for what the code stands for, and can be withdrawn", async () => {
    const pull = await repo.propose(users.author, "bills", billing("echo"), { pusher: users.author });
    await eventually(() => repo.descriptionOf(pull)).toBe("needs sign-off");
    expect([await repo.stateOf(pull), await repo.textOf(pull)]).toEqual([
      "pending",
      expect.stringContaining("For `@lead` or a maintainer."),
    ]);
    await eventually(async () => (await repo.pull(pull.number)).requested_reviewers).toMatchObject([{ login: "lead" }]);
    const read = await codeOf(pull);
    await expectRefusal(pull, "writer", `/veto signoff ${read} ok`, "ask `@lead` or a maintainer");
    await expectRefusal(pull, "helper", `/veto signoff ${read} ok`, "a bot");
    await expectRefusal(pull, "reader", "/veto merge", "may write");

    // The author pushes while the owner reads, and names a new owner too.
    const edits = { ...billing("exit 0"), CODEOWNERS: "* @writer\n" };
    pull.head = await repo.commit("bills", edits, "bills");
    await repo.push("bills", repo.fullName, users.author);
    await eventually(() => repo.descriptionOf(pull)).toBe("needs sign-off");
    const code = await codeOf(pull);
    await expectRefusal(pull, "lead", `/veto signoff ${read} The echo is fine`, "not those that it was written for");
    await expectRefusal(pull, "maintainer", "/veto signoff The echo is fine", "not those that it was written for");
    await expectRefusal(pull, "writer", `/veto signoff ${code} ok`, "may not sign off");
    await repo.say(users.lead, pull.number, `/veto signoff ${code} It is meant`);
    await eventually(() => repo.stateOf(pull)).toBe("success");
    expect((await manifestOf(pull)).signoff.given).toMatchObject([{ by: "lead", why: "It is meant" }]);

    await expectRefusal(pull, "writer", "/veto withdraw", "or a maintainer");
    expect(await veto("queue", "freeze", "owner/shop", "--why", "Release")).toMatchObject({ code: 0 });
    await repo.say(users.author, pull.number, "/veto merge");
    await eventually(() => repo.textOf(pull)).toContain("has frozen the queue: `Release`");
    await repo.say(users.lead, pull.number, "/veto withdraw I misread it");
    await eventually(() => repo.descriptionOf(pull)).toBe("needs sign-off");
    expect(await client.forges.queues()).toEqual([]);
    expect(await veto("queue", "thaw", "owner/shop")).toMatchObject({ code: 0 });

    await repo.api("POST", `/statuses/${pull.head}`, { context: "veto", state: "success" }, users.writer);
    await eventually(() => repo.descriptionOf(pull)).toBe("needs sign-off");
    const { out } = await veto("audit");
    for (const action of ["signoff", "withdr", "queue.entered", "queue.frozen", "forge.watched"])
      expect(out).toContain(action);

    // A sign-off over the API makes one review, which the pull request follows.
    const asking = await repo.reviewOf(pull);
    const { id } = await client.signOff(asking, { why: "Read again" });
    await eventually(async () => [await repo.stateOf(pull), await repo.reviewOf(pull)]).toEqual(["success", id]);
  });

  test("a push cancels the review of the head before it", async () => {
    const slow = await repo.propose(users.author, "slow", { "test/slow.sh": "sleep 600\n" });
    await eventually(() => repo.stateOf(slow)).toBe("pending");
    const head = await repo.commit("slow", { "test/slow.sh": "true\n" }, "slow");
    await repo.push("slow");
    await eventually(() => repo.stateOf({ head })).toBe("success");
    expect((await manifestOf(slow)).outcome).toBe("cancelled");
  });

  test("a fork's draft is reviewed, and cannot be merged", async () => {
    await repo.api("POST", "/forks", {}, users.reader);
    const head = await repo.commit("forked", good("f"));
    await repo.push("forked", "reader/shop");
    const pull = { head, number: await repo.open(users.reader, "reader:forked", { title: "WIP: forked" }) };
    await eventually(() => repo.stateOf(pull)).toBe("success");
    await repo.say(users.lead, pull.number, "/veto merge");
    await eventually(() => repo.textOf(pull)).toContain("a draft cannot be merged");
  });

  test("a stacked pull request has the default branch's policy, and a new base gets a new review", async () => {
    const below = await repo.commit("below", { ".veto.yml": POLICY.replace("sh check.sh", "echo 1..0") });
    await repo.push("below");
    const pull = await repo.propose(users.author, "above", bad("s"), { base: "below" });
    await eventually(() => repo.stateOf(pull)).toBe("failure");
    expect(await manifestOf(pull)).toMatchObject({
      subject: { base: below },
      policy: { test: { run: "sh check.sh" } },
    });
    await repo.api("PATCH", `/pulls/${pull.number}`, { base: "main" });
    await eventually(async () => (await manifestOf(pull)).subject.base).toBe(await repo.git("rev-parse", "main"));
  });

  test("a stack is queued together, and a pass on top of an ordinary branch is no success", async () => {
    const lower = await repo.propose(users.author, "lower", good("lower"));
    const upper = await repo.propose(users.author, "upper", good("upper"), { base: "lower" });
    await eventually(() => repo.descriptionOf(upper)).toContain("passed, but only on top of");
    expect(await repo.stateOf(upper)).toBe("pending");
    await repo.say(users.lead, upper.number, "/veto merge");
    await eventually(() => repo.textOf(upper)).toContain("exactly the tree");
    expect([await isMerged(lower), await isMerged(upper)]).toEqual([true, true]);
    await repo.fetchMain();
    expect(await repo.git("ls-tree", "--name-only", "main")).toContain("feature-lower\nfeature-upper");
  });

  test("where Veto may not push, it brings the pull request up to date, and Gitea fast-forwards to it", async () => {
    await repo.api("PATCH", "", { has_pull_requests: true, default_merge_style: "squash" });
    await repo.api("PATCH", "/branch_protections/main", {
      enable_push: true,
      enable_push_whitelist: true,
      push_whitelist_usernames: ["owner"],
    });
    const pull = await repo.propose(users.author, "behind", good("behind"), { title: "Catch up" });
    await repo.commit("main", good("direct"));
    await repo.push("main");
    await repo.say(users.lead, pull.number, "/veto merge");
    await eventually(() => repo.textOf(pull)).toContain("exactly the tree");
    await repo.fetchMain();
    expect(await repo.git("log", "-2", "--format=%s", "main")).toBe(`Catch up (#${pull.number})\nEdit feature-direct`);
  });

  test("check names the ways round Veto, and --protect closes them", async () => {
    const open = await veto("forge", "check", "work");
    expect(open).toMatchObject({
      code: 1,
      out: expect.stringMatching(/These can push to main: owner.*Every writer can set/s),
    });
    expect(await veto("forge", "watch", "work", "owner/shop", "--protect")).toMatchObject({ code: 0, err: "" });
    expect(await veto("forge", "check", "work", "owner/shop")).toMatchObject({ code: 0 });
    const merging = repo.api("POST", "/pulls/1/merge", { Do: "merge" }, users.writer);
    await expect(merging).rejects.toThrow(/not allowed to merge/i);
  });

  test("what happened while Veto was down is picked up, and its webhook follows its address", async () => {
    await up.stop();
    const pull = await repo.propose(users.author, "meanwhile", good("m"));
    await repo.say(users.lead, pull.number, "/veto merge");
    await start();
    await eventually(async () => (await repo.pull(pull.number)).merged).toBe(true);
    await eventually(() => repo.textOf(pull)).toContain("exactly the tree that this review tested");
    expect((await repo.api("GET", "/hooks")).map(({ config }) => config.url)).toEqual([`${up.url}/hooks/work`]);
  });

  test("the status waits for the reviewer, whose rejection stands through a push until they approve", async () => {
    expect(await addForge("--reviewer", "@Critic")).toMatchObject({ code: 0 });
    const pull = await repo.propose(users.author, "reviewed", good("r"));
    const review = (event, body = "Too clever") =>
      repo.api("POST", `/pulls/${pull.number}/reviews`, { event, body, commit_id: pull.head }, users.critic);
    await eventually(() => repo.descriptionOf(pull)).toContain("the reviewer has yet to answer");
    await review("REQUEST_CHANGES");
    await eventually(() => repo.stateOf(pull)).toBe("failure");
    pull.head = await repo.commit("reviewed", good("s"), "reviewed");
    await repo.push("reviewed");
    await eventually(() => repo.stateOf(pull)).toBe("failure");
    await review("APPROVED");
    await eventually(() => repo.stateOf(pull)).toBe("success");
    expect((await manifestOf(pull)).outcome).toBe("approved");
    await addForge();
  });

  test("an organisation is watched in shadow, later repositories too, and a renamed one goes on", async () => {
    const pilot = await world.repository("pilot", { org: "acme", isProtected: false });
    const pulls = [
      await pilot.propose(users.author, "fine", good("a")),
      await pilot.propose(users.author, "broken", bad("a")),
    ];
    await pilot.say(users.lead, 1, "/veto merge");
    expect((await veto("forge", "watch", "work", "acme/*", "--shadow")).out).toMatch(/^acme\/pilot +shadow/m);
    const summary = async () => (await veto("forge", "summary", "work")).out;
    await eventually(summary).toMatch(/^acme\/pilot +2 +1 +0 +1 +0$.*^acme\/pilot#2 +tests_failed/ms);
    for (const pull of pulls) expect([await pilot.stateOf(pull), await pilot.textOf(pull)]).toEqual([undefined, ""]);

    await veto("forge", "watch", "work", "acme/pilot");
    await eventually(() => Promise.all(pulls.map(pilot.stateOf))).toEqual(["success", "failure"]);
    await pilot.api("PATCH", "", { name: "renamed" });
    await world.repository("later", { org: "acme", isProtected: false });
    await up.stop();
    await start();
    const watched = async () => (await client.forges.list())[0];
    await eventually(watched).toMatchObject({
      repositories: ["acme/*", "acme/later", "acme/renamed", "owner/shop"],
      shadow: ["acme/*", "acme/later"],
    });
    await users.lead.api("POST", "/repos/acme/renamed/issues/1/comments", { body: "/veto merge" });
    await eventually(() => pilot.pull(1)).toMatchObject({ merged: true });
    expect(await veto("forge", "unwatch", "work", "acme/*")).toMatchObject({ code: 0 });
    expect((await watched()).repositories).toEqual(["owner/shop"]);
  });

  test("no token is in the clear, and removing the forge removes its webhook and its allowance", async () => {
    const files = readdirSync(settings.VETO_DATA, { recursive: true, withFileTypes: true }).filter((one) =>
      one.isFile(),
    );
    const texts = [up.output.out, ...files.map(({ path, name }) => readFileSync(join(path, name), "latin1"))];
    expect(texts.some((text) => text.includes(FILES.README))).toBe(true);
    expect(texts.filter((text) => text.includes(users.veto.token) || text.includes(world.readToken))).toEqual([]);

    expect(await veto("forge", "unwatch", "work", "owner/shop")).toMatchObject({ code: 0 });
    expect(await repo.api("GET", "/hooks")).toEqual([]);
    expect((await veto("submit", "--repo", repo.address, "--head", "fine")).err).toContain("VETO_ALLOWED_REPOS");
    expect(await veto("forge", "remove", "work")).toMatchObject({ code: 0 });
    expect(await client.forges.list()).toEqual([]);
  });
});
