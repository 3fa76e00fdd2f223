import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { verifyEnvelope } from "@veto/attest";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { startService } from "../support/fleet.ts";
import { giteaForFile } from "./gitea.ts";
import { bad, clashing, good } from "./shop.ts";

const world = giteaForFile();
const [FAILING, CLASHING] = [
  [3, 11, 12, 26],
  [7, 9],
];
const LONGEST_MS = 1_500_000;

test("of 30 queued pull requests exactly the good ones land, each tested, while the service is killed at random", {
  timeout: LONGEST_MS,
}, async () => {
  const { users, gitea, folder, readToken } = world;
  const key = join(folder, "secrets.key");
  writeFileSync(key, crypto.randomUUID());
  const cluster = await clusterForTest({ env: { VETO_SECRETS_KEY: key, VETO_FORGE_POLL_S: "60" } });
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
  await repo.push(numbers.map((number) => `change-${number}`));
  for (const number of numbers) await repo.open(users.author, `change-${number}`);
  for (const number of numbers) await repo.say(users.lead, number, "/veto merge");

  // A life ends at a random moment after the service has got on a little, so that a slow machine sees as many kills.
  const lives = fc.sample(fc.record({ steps: fc.nat(3), extraMs: fc.nat(900) }), { seed: 15, numRuns: 1000 });
  const expected = numbers.filter((number) => ![...FAILING, CLASHING[1]].includes(number));
  const isLastLanded = async () => (await repo.pull(30)).merged;
  let [service, kills] = [undefined, 0];
  onTestFinished(() => service?.stop());
  for (const { steps, extraMs } of lives) {
    service = await startService(["forge", "serve"], { env: cluster.env, spawned: true });
    const count = (message) => service.logs().filter(({ msg }) => msg === message).length;
    const hasGotOn = () => count("landed") + Math.floor((count("accepted") + count("a command was read")) / 12) > steps;
    while (!hasGotOn() && !(await isLastLanded())) await sleep(500);
    if (await isLastLanded()) break;
    await sleep(extraMs);
    service.child.kill("SIGKILL");
    await service.finished;
    kills += 1;
  }
  await expect.poll(() => client.forges.queues()).toEqual([]);
  expect(kills).toBeGreaterThan(5);

  await repo.fetchMain();
  const commits = (await repo.git("log", "--first-parent", "--reverse", "--format=%H %T %s", "main")).split("\n");
  const landed = commits.slice(1).map((line) => /^(?<hash>\w+) (?<tree>\w+) .*#(?<number>\d+)/.exec(line).groups);
  expect(landed.map(({ number }) => Number(number))).toEqual(expected);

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
  for (const number of [...FAILING, CLASHING[1]]) {
    expect(await repo.textOf({ number })).toMatch(
      /(Taken out of the merge queue|was ignored).*`(nothing-is|one-port)/s,
    );
    expect(await repo.stateOf({ head: (await repo.pull(number)).head.sha })).toBe("failure");
  }
  for (const number of numbers) expect(await repo.ownComments(number)).toHaveLength(1);
  console.info(`${landed.length} landed through ${kills} kills`);
});
