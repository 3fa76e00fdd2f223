import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { verifyEnvelope } from "@veto/attest";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { startService } from "../support/fleet.ts";
import { eventually, giteaForFile } from "./gitea.ts";
import { bad, clashing, good } from "./shop.ts";

const world = giteaForFile();
const [FAILING, CLASHING] = [
  [3, 11, 12, 26],
  [7, 9],
];
const LONGEST_MS = 1_500_000;

test("of 30 queued pull requests exactly the good ones land, each tested, through random kills, pushes to the branch and new bases", {
  timeout: LONGEST_MS,
}, async () => {
  const { users, gitea, folder, readToken } = world;
  const [VETO_SECRETS_KEY, VETO_FORGE_KEY] = ["secrets.key", "forge.key"].map((name) => join(folder, name));
  for (const file of [VETO_SECRETS_KEY, VETO_FORGE_KEY]) writeFileSync(file, crypto.randomUUID());
  const cluster = await clusterForTest({ env: { VETO_SECRETS_KEY, VETO_FORGE_KEY, VETO_FORGE_POLL_S: "15" } });
  const { client } = cluster;
  const [repo] = await Promise.all([
    world.repository("queue"),
    ...[cluster.producer(), cluster.worker({}, { concurrency: 3 }), cluster.finalizer()],
  ]);
  await client.forges.add("work", { kind: "gitea", url: gitea.url, token: users.veto.token, fetch_token: readToken });
  await client.forges.watch("work", repo.fullName);
  const numbers = Array.from({ length: 30 }, (_, at) => at + 1);
  for (const number of numbers) {
    const edit = FAILING.includes(number) ? bad : CLASHING.includes(number) ? clashing : good;
    await repo.commit(`change-${number}`, edit(`${number}`));
  }
  const release = await repo.commit("release", { release: "1" });
  await repo.push(["release", ...numbers.map((number) => `change-${number}`)]);
  for (const number of numbers) await repo.open(users.author, `change-${number}`);
  for (const number of numbers) await repo.say(users.lead, number, "/veto merge");

  /** The owner pushes past the queue. If Veto lands something first, that push is refused. */
  async function pushToMain(life) {
    await repo.fetchMain();
    await repo.commit("main", { [`direct-${life}`]: "" });
    await repo.git("push", "-q", repo.remoteOf(repo.fullName), "main").then(
      () => (upsets.pushes += 1),
      () => undefined,
    );
  }
  /** Turns the pull request that is about to land to another branch, and a moment later back, and queues it again. */
  async function retargetFirst(awayMs) {
    const { number } = (await client.forges.queues())[0]?.entries.find(({ state }) => state !== "waiting") ?? {};
    const turn = (base) => repo.api("PATCH", `/pulls/${number}`, { base }, users.author).catch(() => undefined);
    if (!number || !(await turn("release"))) return;
    upsets.retargets += 1;
    await sleep(awayMs);
    if (await turn("main")) return repo.say(users.lead, number, "/veto merge");
    // Gitea turns no pull request to a branch that has its head, so it must have landed there in that moment.
    await repo.fetchMain();
    await repo.git("merge-base", "--is-ancestor", (await repo.pull(number)).head.sha, "main");
    await repo.api("PATCH", `/pulls/${number}`, { state: "closed" }, users.author).catch(() => undefined);
  }

  // A life ends at a random moment after the service has got on a little, so that a slow machine sees as many kills.
  const lives = fc.sample(fc.record({ steps: fc.nat(3), extraMs: fc.nat(900), upset: fc.nat(2) }), {
    seed: 15,
    numRuns: 1000,
  });
  const upsets = { kills: 0, pushes: 0, retargets: 0 };
  const openNumbers = async () => (await repo.api("GET", "/pulls?state=open&limit=20")).map(({ number }) => number);
  const isDone = async () => (await openNumbers()).length <= FAILING.length + 1;
  let [service] = [];
  onTestFinished(() => service?.stop());
  for (const [life, { steps, extraMs, upset }] of lives.entries()) {
    service = await startService(["forge", "serve"], { env: cluster.env, spawned: true });
    const count = (message) => service.logs().filter(({ msg }) => msg === message).length;
    const until = async (isReached) => {
      while (!isReached() && !(await isDone())) await sleep(count("landed") > 0 ? 200 : 1000);
    };
    await until(() => count("landed") + Math.floor((count("accepted") + count("a command was read")) / 12) > steps);
    if (await isDone()) break;
    if (count("landed") > 0 && upset === 0) await pushToMain(life);
    if (count("landed") > 0 && upset === 1) await retargetFirst(extraMs);
    await sleep(extraMs);
    service.child.kill("SIGKILL");
    await service.finished;
    upsets.kills += 1;
  }
  await eventually(() => client.forges.queues()).toEqual([]);
  expect(Math.min(upsets.kills - 5, upsets.pushes, upsets.retargets)).toBeGreaterThan(0);

  // Of the two that clash, whichever was ready first has landed.
  const left = (await openNumbers()).sort((one, other) => one - other);
  expect(left.filter((number) => !CLASHING.includes(number))).toEqual(FAILING);
  expect((await repo.api("GET", "/branches/release")).commit.id).toBe(release);
  await repo.fetchMain();
  const commits = (await repo.git("log", "--first-parent", "--merges", "--format=%H %T %s", "main")).split("\n");
  const landed = commits.map((line) => /^(?<hash>\w+) (?<tree>\w+) .*#(?<number>\d+)/.exec(line).groups);
  expect(new Set(landed.map(({ number }) => Number(number)))).toEqual(
    new Set(numbers.filter((one) => !left.includes(one))),
  );

  const pems = (await client.keys()).map(({ pem }) => pem);
  const passed = new Set();
  for await (const { id } of client.listAll({ outcome: "passed" })) {
    passed.add(verifyEnvelope(await client.attestation(id), pems).subject.tree);
  }
  for (const { hash, tree } of landed) {
    expect(passed).toContain(tree);
    await repo.git("checkout", "-q", hash);
    execFileSync("sh", ["check.sh"], { cwd: repo.clone });
  }
  for (const number of left) {
    expect(await repo.textOf({ number })).toMatch(
      /(Taken out of the merge queue|was refused).*`(nothing-is|one-port)/s,
    );
    expect(await repo.stateOf({ head: (await repo.pull(number)).head.sha })).toBe("failure");
  }
  for (const number of numbers) expect(await repo.ownComments(number)).toHaveLength(1);
  console.info(`${landed.length} landed through`, upsets);
});
