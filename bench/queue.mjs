// Whether the merge queue's speculation pays: 40 green pull requests on a real Gitea, against testing and merging in turn.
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
const FILES = { ".veto.yml": `test: { run: sleep ${SLEEP_S} }\n` };

async function openPulls(gitea, name, count) {
  const repo = await gitea.repository(name, { files: FILES });
  const pulls = [];
  for (let at = 0; at < count; at += 1) pulls.push(await repo.propose(gitea.owner, `change-${at}`, { [at]: "new\n" }));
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
async function secondsQueued(gitea, client) {
  const { repo, pulls } = await openPulls(gitea, "queued", QUEUED);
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

export default async function queue() {
  installPrograms([GITEA]);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "veto-bench-")));
  const [gitea, fleet] = [
    await startGitea(join(folder, "gitea")),
    await startFleet(folder, ["--workers", `${WORKERS}`]),
  ];
  try {
    await fleet.ready();
    const client = await clientFromEnv(fleet.env);
    const eachS = (await secondsInTurn(gitea, client)) / IN_TURN;
    const queuedS = await secondsQueued(gitea, client);
    const ratio = (eachS * QUEUED) / queuedS;
    return [
      {
        work: `Landing ${QUEUED} green pull requests with ${WORKERS} workers, on tests that sleep for ${SLEEP_S} s`,
        baseline: `testing and merging one after another: ${eachS.toFixed(1)} s each`,
        measured: `${ratio.toFixed(1)} times as fast (${Math.round(queuedS)} s)`,
        reach: "5 times as fast",
        holds: ratio >= 5,
      },
    ];
  } finally {
    await Promise.all([fleet.stop(), gitea.stop()]);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
