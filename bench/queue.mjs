// Whether the merge queue's speculation and reuse pay: 40 green pull requests on a real Gitea, against one whole run each.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { clientFromEnv } from "../dist/client.js";
import { startFleet } from "../scripts/demo/fleet.mjs";
import { startGitea } from "../scripts/demo/gitea.mjs";
import { GITEA, installPrograms } from "../scripts/setup/programs.mjs";

const SLEEP_S = 20;
const WORKERS = 8;
const QUEUED = 40;
/** Each takes as long as the next, so a few give the rate. */
const IN_TURN = 6;
const MODULE_S = 0.25;
const STEPS_ONLY = { strength: { mutants: 0, canary: false, compare: false }, paths: { unread: ["**"] } };
const policyFile = (policy) => ({ ".veto.yml": JSON.stringify({ ...STEPS_ONLY, ...policy }) });
const ONE_SUITE = policyFile({ reuse: false, test: { run: `sleep ${SLEEP_S}` } });

/** Each module is one file, with a step that reads it. */
function modules() {
  const names = Array.from({ length: QUEUED }, (_, at) => `module-${at}`);
  const [[, test], ...steps] = names.map((name) => [name, { run: `grep -q . ${name} && sleep ${MODULE_S}` }]);
  const files = Object.fromEntries(names.map((name) => [name, "old\n"]));
  return { ...files, ...policyFile({ test, steps: Object.fromEntries(steps) }) };
}

async function openPulls(gitea, name, count, files = ONE_SUITE) {
  const repo = await gitea.repository(name, { files });
  const pulls = [];
  for (let at = 0; at < count; at += 1)
    pulls.push(await repo.propose(gitea.owner, `change-${at}`, { [`module-${at}`]: "new\n" }));
  return { repo, pulls };
}

async function secondsInTurn(gitea, client) {
  const { repo, pulls } = await openPulls(gitea, "in-turn", IN_TURN);
  const startedAt = performance.now();
  for (const { number, head } of pulls) {
    const [{ id }] = await client.submit({ kind: "commit", repo: repo.address, base: "main", head, merge: true });
    if ((await client.wait(id)).outcome !== "passed") throw new Error(`#${number} did not pass`);
    await repo.api("POST", `/statuses/${head}`, { context: "veto", state: "success" });
    while (!(await repo.pull(number)).mergeable) await sleep(200);
    await repo.api("POST", `/pulls/${number}/merge`, { Do: "merge", head_commit_id: head });
  }
  return (performance.now() - startedAt) / 1000;
}

/** From the first `/veto merge` until the queue is empty. Throws unless all have landed. */
async function secondsQueued(gitea, client, { repo, pulls }) {
  await client.forges.add("bench", { kind: "gitea", url: gitea.url, token: gitea.owner.token });
  await client.forges.watch("bench", repo.fullName);
  for (const { head } of pulls) {
    while (["pending", undefined].includes((await repo.status(head))?.status)) await sleep(1000);
  }
  const startedAt = performance.now();
  for (const { number } of pulls) await repo.say(gitea.owner, number, "/veto merge");
  while ((await client.forges.queues()).length === 0) await sleep(250);
  while ((await client.forges.queues()).length > 0) await sleep(250);
  const seconds = (performance.now() - startedAt) / 1000;
  for (const { number } of pulls) if (!(await repo.pull(number)).merged) throw new Error(`#${number} did not land`);
  return seconds;
}

async function measureSpeculation(gitea, client) {
  const eachS = (await secondsInTurn(gitea, client)) / IN_TURN;
  const queuedS = await secondsQueued(gitea, client, await openPulls(gitea, "queued", QUEUED));
  const ratio = (eachS * QUEUED) / queuedS;
  return {
    work: `Landing ${QUEUED} green pull requests with ${WORKERS} workers, on tests that sleep for ${SLEEP_S} s`,
    baseline: `testing and merging one after another: ${eachS.toFixed(1)} s each`,
    measured: `${ratio.toFixed(1)} times as fast (${Math.round(queuedS)} s)`,
    reach: "5 times as fast",
    holds: ratio >= 5,
  };
}

/** It counts the commands of every build of the queue, and not those of the pull requests' own reviews. */
export async function measureReuse(gitea, client) {
  const { repo, pulls } = await openPulls(gitea, "modules", QUEUED, modules());
  const testSeconds = async (id) =>
    ((await client.wait(id)).run.commands ?? []).reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000;
  const [{ id }] = await client.submit({
    kind: "commit",
    repo: repo.address,
    base: "main",
    head: pulls[0].head,
    whole: true,
  });
  const wholeS = await testSeconds(id);
  await secondsQueued(gitea, client, { repo, pulls });
  let spentS = 0;
  for await (const build of client.listAll({ repo: repo.address, label: "queued" }))
    spentS += await testSeconds(build.id);
  const share = spentS / (wholeS * QUEUED);
  return {
    work: `The tests' time for landing ${QUEUED} green pull requests that each touch another of ${QUEUED} modules`,
    baseline: `one whole run each: ${wholeS.toFixed(1)} s`,
    measured: `${share.toFixed(2)} of that (${Math.round(spentS)} s in all)`,
    reach: "a quarter",
    holds: share <= 0.25,
  };
}

export default async function queue(measures = [measureSpeculation, measureReuse]) {
  installPrograms([GITEA]);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "veto-bench-")));
  const [gitea, fleet] = [
    await startGitea(join(folder, "gitea")),
    await startFleet(folder, ["--workers", `${WORKERS}`]),
  ];
  try {
    await fleet.ready();
    const client = await clientFromEnv(fleet.env);
    const rows = [];
    for (const measure of measures) rows.push(await measure(gitea, client));
    return rows;
  } finally {
    await Promise.all([fleet.stop(), gitea.stop()]);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
