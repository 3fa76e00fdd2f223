// Starts a fleet in a scratch folder, reviews changes to a small repository, and checks every result.
// --keep leaves the fleet up under a trickle of reviews, until Ctrl-C.
// --forge takes pull requests through a real Gitea instead.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { clientFromEnv, EXIT_CODES } from "../dist/client.js";
import { startFleet } from "./demo/fleet.mjs";
import { playPullRequests } from "./demo/forge.mjs";
import { startGitea } from "./demo/gitea.mjs";
import { createRepository } from "./demo/repository.mjs";
import { SCENES, trickle } from "./demo/scenes.mjs";
import { GITEA, installPrograms } from "./setup/programs.mjs";

const TRICKLE_MS = 3000;

const { values: flags } = parseArgs({
  options: { keep: { type: "boolean" }, forge: { type: "boolean" }, "unsafe-no-sandbox": { type: "boolean" } },
});
const interruption = new AbortController();
const { signal } = interruption;
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interruption.abort());
// A reader that goes away, such as `head`, must not leave the fleet running.
process.stdout.on("error", () => interruption.abort());

const folder = realpathSync(mkdtempSync(join(tmpdir(), "veto-demo-")));
const repo = join(folder, "calc");
let fleet;
let gitea;
try {
  const git = createRepository(repo);
  console.log("Starting a producer, workers, a finalizer and a private Redis…");
  fleet = await startFleet(folder, flags["unsafe-no-sandbox"] ? ["--unsafe-no-sandbox"] : [], signal);
  await fleet.ready();
  const client = await clientFromEnv(fleet.env);
  const hints = flags.forge ? [await playOnGitea()] : [];
  if (!flags.forge) {
    for (const scene of SCENES) await play(scene, client);
    await verifySignature(SCENES[0].id, git("rev-parse", SCENES[0].task.head).trim());
  }
  console.log("\nEvery result is as expected.");
  if (flags.keep) await keepBusy(client, git("diff", "main", "multiply"), hints);
} catch (error) {
  console.error(signal.aborted ? "\nThe demo was interrupted." : `\nThe demo failed: ${error.message}`);
  process.exitCode = 1;
} finally {
  await fleet?.stop();
  await gitea?.stop();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

async function playOnGitea() {
  installPrograms([GITEA]);
  console.log("Starting Gitea…");
  gitea = await startGitea(join(folder, "gitea"));
  return playPullRequests({ gitea, fleet, folder, signal });
}

async function play({ id, story, task, expected }, client) {
  console.log(`\n── ${story}`);
  const input = JSON.stringify({ ...task, id, repo, labels: { title: story } });
  const { code } = await fleet.veto(["submit", "-", "--wait"], { input });
  const { outcome, reasons } = await client.wait(id, { signal });
  const actual = [outcome, ...new Set(reasons.map((reason) => reason.code))];
  assert.deepEqual(actual, expected, `${id} ended as ${actual.join(", ")}, and not as ${expected.join(", ")}`);
  assert.equal(code, EXIT_CODES[outcome], `${id} gave exit ${code}`);
}

async function verifySignature(id, head) {
  const output = async (...args) => (await fleet.veto(args, { capture: true })).out;
  const verify = async (envelope) => {
    const args = ["verify", "-", "--key", "veto.pem", "--head", head];
    return (await fleet.veto(args, { input: JSON.stringify(envelope), capture: true })).code;
  };
  writeFileSync(join(folder, "veto.pem"), await output("key"));
  const envelope = JSON.parse(await output("show", id, "--attestation"));
  console.log("\n── The good change's manifest verifies offline");
  assert.equal(await verify(envelope), 0, "a good signature was refused");

  console.log("\n── With one digit of the reviewer's score changed, it does not");
  const payload = Buffer.from(envelope.payload, "base64").toString().replace('"score":0.9', '"score":0.8');
  const forged = { ...envelope, payload: Buffer.from(payload).toString("base64") };
  assert.equal(await verify(forged), 2, "a changed manifest was accepted");
}

async function keepBusy(client, diff, hints) {
  const { VETO_URL, VETO_DATA } = fleet.env;
  console.log(`
The fleet stays up, and gets a new review every few seconds. Ctrl-C stops it and removes its data.
  Page   ${VETO_URL}/
  Token  ${readFileSync(join(VETO_DATA, "token"), "utf8").trim()}
  Shell  export VETO_URL=${VETO_URL} VETO_DATA=${VETO_DATA}`);
  for (const hint of hints) console.log(hint);
  try {
    for (const task of trickle(repo, diff)) {
      await client.submit(task, { signal });
      await sleep(TRICKLE_MS, undefined, { signal });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
