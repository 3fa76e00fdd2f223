// Pull requests on a real Gitea, under `veto up`.
import { createHmac } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { veto as runVeto } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { OPERATOR_TOKEN, startService } from "../support/fleet.ts";
import { eventually, giteaForFile } from "./gitea.ts";
import { bad, DROPS_A_TEST, FILES, good, POLICY } from "./shop.ts";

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
  async function start() {
    up = await startService(["up", "--workers", "2"], { env: settings });
    client = new VetoClient({ url: up.url, token: OPERATOR_TOKEN });
  }

  beforeAll(async () => {
    [repo] = await Promise.all([world.repository("shop"), start()]);
    writeFileSync(join(world.folder, "token"), `\uFEFF${users.veto.token}\r\n\r\n`);
    writeFileSync(join(world.folder, "read-token"), world.readToken);
    const flags = ["--token-file", "token", "--fetch-token-file", "read-token", "--reviewer", "@Critic"];
    const added = await veto("forge", "add", "work", "--kind", "Gitea", "--url", `${world.gitea.url}/`, ...flags);
    expect(added).toMatchObject({ code: 0 });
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
    expect((await veto("forge", "list")).out).toMatch(/^work +gitea .* veto +default +Critic +owner\/shop$/m);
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

  test("a sign-off counts from a maintainer, and not from the author or a reader", async () => {
    const pull = await repo.propose(users.author, "drops", DROPS_A_TEST);
    await eventually(() => repo.stateOf(pull)).toBe("error");
    expect(await repo.textOf(pull)).toContain("sign-off");
    const asking = await repo.reviewOf(pull);
    await repo.say(users.stranger, pull.number, "/veto signoff Looks fine");
    await repo.say(users.author, pull.number, "/veto signoff Trust me");
    await eventually(() => repo.textOf(pull)).toContain("the author of a pull request cannot sign it off");
    expect([await repo.stateOf(pull), await repo.reviewOf(pull)]).toEqual(["error", asking]);

    await repo.say(users.lead, pull.number, "/veto signoff The README has moved");
    await eventually(() => repo.stateOf(pull)).toBe("success");
    const { given } = (await manifestOf(pull)).signoff;
    expect(new Set(given.map(({ by, why }) => `${by}: ${why}`))).toEqual(new Set(["lead: The README has moved"]));
  });

  test("a push cancels the review of the head before it", async () => {
    const slow = await repo.propose(users.author, "slow", { "test/slow.sh": "sleep 600\n" });
    await eventually(() => repo.stateOf(slow)).toBe("pending");
    const head = await repo.commit("slow", { "test/slow.sh": "true\n" }, "slow");
    await repo.push("slow");
    await eventually(() => repo.stateOf({ head })).toBe("success");
    expect((await manifestOf(slow)).outcome).toBe("cancelled");
  });

  test("the reviewer's review is the reply, for the head that it was written on", async () => {
    const pull = await repo.propose(users.author, "reviewed", good("r"));
    const review = (event, commit_id) =>
      repo.api("POST", `/pulls/${pull.number}/reviews`, { event, body: "Too clever", commit_id }, users.critic);
    await review("REQUEST_CHANGES", pull.head);
    await eventually(() => repo.stateOf(pull)).toBe("failure");
    const pushed = { head: await repo.commit("reviewed", good("s"), "reviewed") };
    await repo.push("reviewed");
    await eventually(() => repo.stateOf(pushed)).toBe("success");
    expect((await manifestOf(pushed)).outcome).toBe("passed");
    await review("APPROVED", pushed.head);
    await eventually(async () => (await manifestOf(pushed)).outcome).toBe("approved");
  });

  test("a fork's draft is reviewed, and cannot be merged", async () => {
    await repo.api("POST", "/forks", {}, users.stranger);
    const head = await repo.commit("forked", good("f"));
    await repo.push("forked", "stranger/shop");
    const pull = { head, number: await repo.open(users.stranger, "stranger:forked", { title: "WIP: forked" }) };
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

  test("what happened while Veto was down is picked up, and its webhook follows its address", async () => {
    await up.stop();
    const pull = await repo.propose(users.author, "meanwhile", good("m"));
    await repo.say(users.lead, pull.number, "/veto merge");
    await start();
    await eventually(async () => (await repo.pull(pull.number)).merged).toBe(true);
    await eventually(() => repo.textOf(pull)).toContain("exactly the tree that this review tested");
    expect((await repo.api("GET", "/hooks")).map(({ config }) => config.url)).toEqual([`${up.url}/hooks/work`]);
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
