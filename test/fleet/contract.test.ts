// Sign-offs, held-out tests and flakes, each along its whole way through a fleet.
import { fixture } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { metricValue, startFleet } from "../support/fleet.ts";
import { createRepository } from "../support/repository.ts";
import { writeFiles } from "../support/scratch.ts";
import { heldCommand } from "../support/tasks.ts";

const PATIENT = { timeout: 120_000 };
const policyWith = (test) =>
  JSON.stringify({ version: 2, strength: { mutants: 0, canary: false }, test: { report: { format: "tap" }, ...test } });
const shop = (price) => ({
  "shop.mjs": `export const price = () => ${price};\n`,
  "test/shop.test.mjs": `import assert from "node:assert";
import { test } from "node:test";
import { price } from "../shop.mjs";
test("ships", () => assert.strictEqual(price(), ${price}));
`,
});

let fleet: Awaited<ReturnType<typeof startFleet>>;
beforeAll(async () => {
  fleet = await startFleet();
});
afterAll(() => fleet.stop());

async function person(name, ...scopes) {
  const { token } = await fleet.client.createToken({ name, scopes });
  return { ...fixture({}, { ...fleet.env, VETO_TOKEN: token }), client: new VetoClient({ url: fleet.url, token }) };
}

test("an agent's changed expectation waits for a maintainer, whose answer is signed, verified and replayed", async () => {
  const repo = createRepository({
    ".veto.yml": policyWith({ run: "node --test-reporter=tap test/shop.test.mjs" }),
    ...shop(750),
  });
  repo.branch("cheaper", shop(500));
  repo.commit({ "README.md": "The base moves on.\n" });
  const [agent, lead] = [await person("agent", "read", "submit"), await person("lead", "read", "signoff")];
  const submit = () => agent.json(["submit", "--wait", "--repo", repo.path, "--head", "cheaper", "--series", "pr-1"]);

  const asked = await submit();
  expect(asked).toMatchObject({ outcome: "inconclusive", signoff: { needed: [{ file: "test/shop.test.mjs" }] } });
  const shown = (await lead.run(["show", asked.id])).out;
  expect(shown).toMatch(/^\? needs sign-off[\s\S]*│ \+.*500/);
  const suggested = /→ veto (signoff .*)/.exec(shown)[1].replace('"…"', "Intended").split(" ");
  expect(await agent.run(suggested)).toMatchObject({ code: 2, err: expect.stringContaining('"signoff"') });
  const signed = await lead.json(suggested);
  expect(signed).toMatchObject({
    outcome: "passed",
    submitter: "agent",
    signoff: { needed: [], given: [{ by: "lead", why: "Intended" }] },
  });

  const { cwd, run } = fixture();
  const envelope = JSON.stringify(await lead.client.attestation(signed.id));
  writeFiles(cwd, { "envelope.json": envelope, "veto.pem": (await lead.client.keys())[0].pem });
  const tree = repo.git("merge-tree", "--write-tree", "main", "cheaper").trim();
  const verify = ["verify", "envelope.json", "--key", "veto.pem", "--accept", "passed", "--merged", "--tree", tree];
  expect((await run(verify)).code).toBe(0);
  for (const { id } of [asked, signed]) expect((await agent.json(["replay", id])).replay.same).toBe(true);
  repo.git("checkout", "-q", "cheaper");
  repo.git("rebase", "-q", "main");
  expect(await submit()).toMatchObject({ outcome: "passed", signoff: signed.signoff });
});

test("nothing of held-out tests reaches the live log, the manifest or a token without the policy scope", async () => {
  const held = heldCommand();
  onTestFinished(held.release);
  const tests = createRepository({
    "test/hidden.sh": "grep -q 42 answer || printf 'not '; echo ok 2 - CONFIDENTIAL\n",
  });
  // The change's visible run waits, so that the reader is there before the held-out run starts.
  const visible = `echo ok 2 - other; grep -q 42 answer || { ${held.commands.test}; }`;
  const run = `echo 1..2; echo ok 1 - visible; if [ -f test/hidden.sh ]; then sh test/hidden.sh; else ${visible}; fi`;
  const policy = {
    report: { format: "tap" },
    run,
    needs: ["build"],
    held_out: { repo: tests.path, files: ["test/**"] },
  };
  const steps = { build: { run: "cat test/* || true" } };
  const repo = createRepository({ ".veto.yml": JSON.stringify({ steps, test: policy }), answer: "42\n" });
  repo.branch("wrong", { answer: "41\n" });
  const agent = await person("agent", "read", "submit");
  await agent.client.submit({ id: "held", kind: "commit", repo: repo.path, head: "wrong" });
  const following = agent.start(["logs", "held", "--follow"]);
  await expect.poll(held.pids, PATIENT).toHaveLength(1);
  await expect.poll(() => following.output.out, PATIENT).toContain("visible");
  held.release();

  const manifest = await agent.client.wait("held");
  expect(manifest.reasons).toMatchObject([{ code: "held_out_failed" }]);
  expect((await following.finished).out).toMatch(/held_out on the change.*\n.*not shown live/);
  const logs = await Promise.all(Object.keys(manifest.artifacts).map((name) => agent.run(["logs", "held", name])));
  expect(JSON.stringify([await following.finished, manifest, logs])).not.toContain("CONFIDENTIAL");
  expect((await (await person("owner", "read", "policy")).run(["logs", "held", "held_out"])).out).toContain(
    "CONFIDENTIAL",
  );
});

test("a test that flakes on the base is recorded and counted", async () => {
  const held = heldCommand();
  onTestFinished(held.release);
  // The sandbox keeps nothing from one run to the next, so the signal that ends the pause decides the result.
  const pause = held.commands.test.replace("; true", "");
  const run = `${pause}; [ $? = 143 ] && r=ok || r="not ok"; echo 1..2; echo ok 1 - steady; echo "$r 2 - connects"`;
  const repo = createRepository({ ".veto.yml": policyWith({ run }) });
  repo.branch("innocent", { "README.md": "Words.\n" });
  await fleet.client.submit({ id: "flaky", kind: "commit", repo: repo.path, head: "innocent" });
  const ended = new Set();
  const endNextRun = async () => {
    for (const pid of held.pids().filter((pid) => !ended.has(pid))) {
      // The change fails and the base passes, and then each does the opposite.
      process.kill(Number(pid), [1, 2].includes(ended.size) ? "SIGTERM" : "SIGKILL");
      ended.add(pid);
    }
    return (await fleet.client.get("flaky")).manifest;
  };
  await expect
    .poll(endNextRun, PATIENT)
    .toMatchObject({ outcome: "passed", tests: { flaky: { first: [{ side: "base" }] } } });
  expect(await fleet.client.flakyTests(repo.path)).toMatchObject([{ name: "connects" }]);
  await expect.poll(async () => metricValue(await fleet.metrics(), "veto_flaky_tests_recorded_total")).toBe(1);
});
