// The service against the stand-ins for GitHub and GitLab.
import { veto } from "@veto/cli/testing";
import { Redis } from "ioredis";
import { expect, test } from "vitest";
import { redisForTest } from "../support/redis.ts";
import { bad, billing, clashing, good, POLICY } from "./shop.ts";
import { refuse } from "./stand-ins/model.ts";
import { watched } from "./watched.ts";

const PUSH = /^PUSH main$/;
const isWrite = ({ line }) => !line.startsWith("GET") && !line.endsWith("access_tokens");

test("with no webhook, a GitHub App reviews by polling, and answers each merge group on top of those before it", async () => {
  const { forge, info, stateOf, green } = await watched("github");
  expect(info.warnings).toEqual([expect.stringMatching(/is polled.*reachable over the public Internet/)]);
  const failing = forge.propose("failing", bad("a"));
  const pulls = await green(clashing("a"), clashing("b"));
  await expect.poll(() => stateOf(failing)).toBe("failure");
  forge.setStatus("writer", failing.head, "veto", "success");
  await expect.poll(() => stateOf(failing)).toBe("failure");

  // As under the rebase method, a group's last commit has one of the pull request's own as its parent.
  const groups = [];
  for (const { number, head } of pulls) {
    const base = groups.at(-1)?.head ?? forge.tipOf("main");
    const tree = forge.git("merge-tree", "--write-tree", base, head);
    const first = forge.git("commit-tree", "-p", base, "-m", "First", tree);
    groups.push({ head: forge.git("commit-tree", "-p", first, "-m", "Last", tree) });
    forge.git("branch", `gh-readonly-queue/main/pr-${number}-${base}`, groups.at(-1).head);
  }
  await expect.poll(() => groups.map(stateOf)).toEqual(["success", "failure"]);
});

test("only tested trees land, through a push or a new base in mid-merge and a push whose answer is lost", async () => {
  const { forge, green, enqueue, once, textOf, exits, expectOnlyTestedTrees } = await watched("github");
  const [clashes, lost, turned] = await green(clashing("a"), good("b"), good("c"));
  const release = forge.branch("release", { release: "1" });
  once(PUSH, (answer) => {
    forge.commitOnMain(clashing("direct"));
    once(PUSH, (second) => {
      second();
      once(PUSH, (third) => forge.retarget(turned.number, "release") ?? third());
      refuse(502, "Bad Gateway");
    });
    answer();
  });
  enqueue(clashes, lost, turned);
  await expect.poll(() => exits("landed")).toBeGreaterThan(0);
  await expect.poll(() => forge.git("ls-tree", "--name-only", "main")).toContain("feature-c");
  expect(textOf(clashes)).toMatch(/Taken out of the merge queue.*`one-port`/s);
  expect(textOf(lost)).toContain("exactly the tree");
  expect([forge.tipOf("release"), await exits("landed_untested")]).toEqual([release, 0]);
  await expectOnlyTestedTrees();
});

test("the queue waits out an outage of git, a proxy's 404s and the loss of Redis, and writes nothing that is no news", async () => {
  const redis = await redisForTest();
  const { forge, fleet, green, enqueue, textOf, during, expectOnlyTestedTrees } = await watched("github", {
    env: { VETO_REDIS_URL: redis.url },
  });
  const queued = async () => (await veto(["queue", "list"], { env: fleet.env })).out.match(/#\d/g)?.sort();
  const faults = async () => (await fleet.client.list({ owner: "environment" })).reviews.length;
  const [first, cancelled] = await green(good("a"), good("b"));
  forge.faults.isGitDown = true;
  forge.commitOnMain(good("direct"));
  const unreviewed = forge.propose("unreviewed", good("c"));
  enqueue(first, cancelled, unreviewed);
  await expect.poll(() => textOf(unreviewed)).toMatch(/run again by itself.*In the merge queue/s);
  await during(2);
  const [from, before] = [forge.requests.length, await faults()];
  await expect.poll(faults).toBeGreaterThan(before + 4);
  expect(forge.requests.slice(from).filter(isWrite)).toEqual([]);
  forge.say("author", cancelled.number, "/veto cancel");
  await expect.poll(() => textOf(cancelled)).toContain("Taken out of the merge queue");

  forge.say("author", first.number, "Any news?");
  forge.faults.request = (line, answer) => (line.endsWith("/pulls") ? answer() : refuse(404, "Not Found"));
  await during(4);
  forge.faults.request = (_line, answer) => answer();
  expect(await queued()).toEqual(["#1", "#3"]);

  const link = new Redis(redis.url);
  await link.flushall().finally(() => link.disconnect());
  forge.faults.isGitDown = false;
  await expect.poll(() => forge.pulls.map(({ state }) => state)).toEqual(["merged", "open", "merged"]);
  await expectOnlyTestedTrees();
});

test("an entry that waits for a review or another check holds up nobody, and a hotfix goes first", async () => {
  const { forge, fleet, stateOf, green, enqueue, textOf } = await watched("github");
  forge.setRule({ checks: ["ci"], upToDate: true, bindsVeto: true, method: "squash", mergers: ["maintainer"] });
  const [unchecked, plain, hotfix] = await green(good("a"), good("b"), good("c"));
  const passCi = ({ number }) => forge.setStatus("ci", forge.pull(number).head, "ci", "success");
  const stuck = forge.propose("stuck", { "test/slow.sh": "sleep 600\n" });
  await fleet.client.forges.freeze({ repository: "owner/app", branch: "main" });
  for (const pull of [plain, hotfix]) passCi(pull);
  enqueue(stuck, unchecked, plain);
  forge.say("writer", hotfix.number, "/veto merge first");
  await expect.poll(() => textOf(hotfix)).toContain("lets only these merge: maintainer");
  forge.say("maintainer", hotfix.number, "/veto merge first");
  await expect.poll(() => textOf(unchecked)).toContain("It waits: `GitHub blocks it");
  await expect.poll(() => textOf(hotfix)).toContain("has frozen the queue");
  forge.pull(hotfix.number).isInStack = true;
  await fleet.client.forges.thaw({ repository: "owner/app" });

  // GitHub's own merge is tied to the base here, so Veto brings each up to date, and CI runs again.
  await expect.poll(() => forge.pull(plain.number).head).not.toBe(plain.head);
  expect([forge.pull(hotfix.number).state, forge.pull(plain.number).state]).toEqual(["merged", "open"]);
  passCi(plain);
  await expect.poll(() => textOf(plain)).toContain("exactly the tree");
  expect([stateOf(stuck), forge.git("log", "--merges", "main")]).toEqual(["pending", ""]);
  await expect
    .poll(async () => (await fleet.client.forges.queues())[0].entries)
    .toMatchObject([
      { number: stuck.number, waits_for: "its own review" },
      { number: unchecked.number, state: "waiting", waits_for: expect.stringContaining("blocks it") },
    ]);

  forge.setRule({ bindsVeto: true });
  await expect.poll(() => textOf(unchecked)).toContain("could land a tree that was not tested");
});

test("on GitLab, a sign-off over the API turns the status green, and a rebase lands past one that is refused", async () => {
  const { forge, fleet, stateOf, green, enqueue, textOf, expectOnlyTestedTrees } = await watched("gitlab");
  forge.setRule({ method: "rebase", upToDate: true, bindsVeto: true });
  const pull = forge.propose("bills", billing("echo"));
  const [refused] = await green(good("a"));
  await expect.poll(() => textOf(pull)).toContain("needs sign-off");
  const [, id] = /Review `(.*)`$/.exec(textOf(pull));
  expect(await veto(["signoff", id, "--why", "Intended"], { env: fleet.env })).toMatchObject({ code: 0 });
  await expect.poll(() => stateOf(pull)).toBe("success");

  forge.commitOnMain(good("direct"));
  forge.faults.request = (line, answer) => (/2\/merge$/.test(line) ? refuse(401, "401 Unauthorized") : answer());
  enqueue(refused, pull);
  await expect.poll(() => textOf(pull)).toContain("exactly the tree");
  await expect.poll(() => textOf(refused)).toMatch(/(It waits|refuses to merge it): `401 Unauthorized`/);
  await expectOnlyTestedTrees();
});

test("a sign-off under another branch's owners does not follow a pull request to main", async () => {
  const { forge, stateOf, textOf } = await watched("github");
  forge.branch("stable", { CODEOWNERS: "* @writer\n" });
  const pull = forge.propose("bills", billing("echo"), { base: "stable" });
  await expect.poll(() => textOf(pull)).toContain("For `@writer` or a maintainer");
  forge.say("writer", pull.number, "/veto signoff It is mine");
  await expect.poll(() => stateOf(pull)).toBe("success");
  forge.retarget(pull.number, "main");
  await expect.poll(() => textOf(pull)).toContain("For `@lead` or a maintainer");
});

test("builds reuse results, and only the last of a group runs whole", async () => {
  const steps = ["a", "b", "c"].map((name) => `  ${name}: { run: grep -q . ${name} }\n`).join("");
  const policy = POLICY.replace(/^test:.*?(?=^strength)/ms, `test: { run: "true" }\nsteps:\n${steps}`);
  const files = { ".veto.yml": policy, a: "1", b: "1", c: "1" };
  const { fleet, green, enqueue, textOf, expectOnlyTestedTrees } = await watched("github", { files });
  const pulls = await green({ a: "2" }, { b: "2" }, { c: "2" });
  enqueue(...pulls);
  await expect.poll(() => textOf(pulls[2])).toContain("exactly the tree");
  const { reviews } = await fleet.client.list({ label: "queued", outcome: "passed" });
  const builds = await Promise.all(reviews.map(({ id }) => fleet.client.wait(id)));
  expect(builds.filter(({ task }) => task.whole)).toMatchObject([{ task: { head: pulls[2].head } }]);
  // The first entry's own review is the base of the next build. Those behind it run what they and those ahead edit.
  const commands = builds.filter(({ task }) => !task.whole).flatMap(({ run }) => run.commands ?? []);
  expect(new Set(commands.map(({ step }) => step))).toEqual(new Set(["b", "c"]));
  await expectOnlyTestedTrees();
});

test("on GitHub a push costs at most 8 requests, from its webhooks to the answer", async () => {
  const { forge, stateOf } = await watched("github", { hooks: true, env: { VETO_FORGE_POLL_S: "3600" } });
  const pull = forge.propose("change", good("a"));
  await forge.deliver({ pull_request: { number: 1 } });
  await expect.poll(() => stateOf(pull)).toBe("success");
  forge.commitOnMain(good("direct"));
  const [from, head] = [forge.requests.length, forge.push(1, good("b"))];
  await forge.deliver({ ref: "refs/heads/change" });
  await forge.deliver({ pull_request: { number: 1 } });
  await expect.poll(() => stateOf({ head })).toBe("success");
  expect(forge.requests.slice(from).length).toBeLessThanOrEqual(8);
});

test("an idle repository costs one request a poll, which GitHub counts only with a new token, and a restart writes nothing", async () => {
  const { forge, fleet, green, during } = await watched("github", { hooks: true });
  await green(good("a"), good("b"));
  await during(4);
  forge.quirks.epoch += 1;
  const idle = await during(12);
  expect(new Set(idle.map(({ line }) => line))).toEqual(new Set(["GET /api/v3/repos/owner/app/pulls"]));
  expect(idle.filter(({ status }) => status !== 304)).toHaveLength(1);

  // New credentials have the repository taken up afresh, with nothing but what was saved.
  const from = forge.requests.length;
  await fleet.client.forges.add("work", { kind: "github", url: forge.url, ...forge.app });
  await expect.poll(() => fleet.logs().filter(({ msg }) => msg === "watching")).toHaveLength(2);
  await during(3);
  expect(forge.requests.slice(from).filter((one) => isWrite(one) || /\/(pulls|issues)\/\d/.test(one.line))).toEqual([]);
});
