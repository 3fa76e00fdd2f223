import { expect, test } from "vitest";
import { clusterForTest, teamOn } from "../support/cluster.ts";
import { createRepository } from "../support/repository.ts";
import { heldCommand } from "../support/tasks.ts";

const NAMES = ["a", "b", "c", "d", "e", "f"];
const SHARDED = { shards: 3, isolated: true, report: { format: "tap" } };
const STEPS_ONLY = { strength: { mutants: 0, canary: false, compare: false }, paths: { unread: ["**"] } };

/** Six test files. On a branch with the file `hold`, each command waits until the test releases it. */
function suite(rules = {}, files = {}) {
  const held = heldCommand();
  const test = { run: "sh run.sh test/*.sh", select: "sh run.sh {files}", ...SHARDED };
  const repo = createRepository({
    ".veto.yml": JSON.stringify({ ...STEPS_ONLY, reuse: false, test: { ...test, ...rules } }),
    "run.sh": `test ! -e hold || { ${held.commands.test}; }\necho 1..$#\nfor file; do sh "$file"; done\n`,
    ...Object.fromEntries(
      NAMES.map((name) => [`test/${name}.sh`, `test ! -e break-${name} || printf 'not '; echo ok - ${name}\n`]),
    ),
    ...files,
  });
  const task = (edits) => {
    const id = crypto.randomUUID();
    return { id, kind: "commit", repo: repo.path, base: repo.base, head: repo.branch(id, edits) };
  };
  return { held, task };
}

async function fleetOf(count, options = {}) {
  const cluster = await clusterForTest(options);
  const [, , ...workers] = await Promise.all([
    cluster.producer(),
    cluster.finalizer(),
    ...Array.from({ length: count }, () => cluster.worker()),
  ]);
  await expect.poll(() => cluster.client.workers()).toHaveLength(count);
  const review = async (task, client = cluster.client) => client.wait((await client.submit([task]))[0].id);
  return { ...cluster, workers, review };
}

const onHead = ({ run }) => run.commands.filter(({ step, side }) => step === "tests" && side === "head");
const logOf = async (client, { artifacts }) => new TextDecoder().decode(await client.blob(artifacts.test_log));

test("shards run side by side, each file once, and give the verdict of one worker", async () => {
  const [{ client, review, ...cluster }, { held, task }] = [await fleetOf(3), suite()];
  const change = task({ hold: "" });
  await client.submit([change]);
  await expect.poll(held.pids).toHaveLength(3);
  held.release();
  const sharded = await client.wait(change.id);
  expect(sharded).toMatchObject({ outcome: "passed", tests: { passed: 6, total: 6 }, warnings: [] });
  expect(onHead(sharded).filter(({ worker }) => worker).length).toBeGreaterThanOrEqual(2);
  const lines = (await logOf(client, sharded)).split("\n");
  expect(lines.filter((line) => line.startsWith("ok")).sort()).toEqual(NAMES.map((name) => `ok - ${name}`));

  const capped = await teamOn({ client, ...cluster }, "capped", { max_slots: 2 });
  const failing = task({ "break-d": "" });
  const [shared, alone] = [await review(failing), await review(failing, capped)];
  expect([onHead(shared).length, onHead(alone).length]).toEqual([3, 1]);
  expect(shared.reasons).toMatchObject([{ code: "tests_failed", message: expect.stringMatching(/: d$/) }]);
  expect([shared.verdict_digest, shared.tests]).toEqual([alone.verdict_digest, alone.tests]);
});

test("with no idle worker, the step's own command runs once", async () => {
  const { review } = await fleetOf(1);
  const manifest = await review(suite({ select: "false {files}" }).task({ note: "" }));
  expect([manifest.outcome, onHead(manifest).length]).toEqual(["passed", 1]);
});

test("shards that are not the suite give way to it, whether they lack a file, have one too many or cannot run", async () => {
  const { review } = await fleetOf(2);
  const lacking = await review(suite({ files: ["test/[a-e].sh"] }).task({ "break-f": "" }));
  expect(lacking).toMatchObject({ reasons: [{ code: "tests_failed" }], warnings: [{ code: "shards_not_used" }] });
  const stray = suite({}, { "test/manual/g.sh": "echo not ok - g\n" });
  expect(await review(stray.task({ note: "" }))).toMatchObject({ outcome: "passed", tests: { total: 6 } });
  expect(await review(suite({ select: "false {files}" }).task({ note: "" }))).toMatchObject({ outcome: "passed" });
});

test("the shard of a killed worker runs again, and a cancelled review stops its shards", async () => {
  const { client, workers, worker } = await fleetOf(2, { spawned: true, env: { VETO_LOCK_S: "3" } });
  const { held, task } = suite({ shards: 2 });
  const change = task({ hold: "" });
  await client.submit([change]);
  await expect.poll(held.pids).toHaveLength(2);
  await workers.find((it) => !it.idsLogged("started").includes(change.id)).kill();
  await expect.poll(held.pids).toHaveLength(1);
  const [own] = held.pids();
  held.release();
  await expect.poll(() => held.pids().filter((pid) => pid !== own)).toHaveLength(1);
  held.release();
  const manifest = await client.wait(change.id);
  expect([manifest.outcome, manifest.run.attempts, onHead(manifest).length]).toEqual(["passed", 1, 2]);

  await worker();
  const [{ id }] = await client.submit([task({ hold: "again" })]);
  await expect.poll(held.pids).toHaveLength(2);
  await client.cancel(id);
  await expect.poll(held.pids).toEqual([]);
});

test("mutants run on other workers too, with the same survivors", async () => {
  const { client, review, ...cluster } = await fleetOf(3);
  const run = "sleep 0.3; node --test-reporter=tap";
  const test = { run: `${run} test/a.test.js`, select: `${run} {files}`, ...SHARDED };
  const repo = createRepository({
    ".veto.yml": JSON.stringify({ strength: { mutants: 4, canary: false, compare: false }, test }),
    "a.js": "exports.fee = () => 5;\n",
    "test/a.test.js": `require("node:test")("fee", () => require("assert").equal(require("../a.js").fee(1), 5));\n`,
  });
  const code = "exports.fee = (n) => {\n  if (n > 9) return 0;\n  if (n < 0) return 1;\n  return n + 4;\n};\n";
  const task = { kind: "commit", repo: repo.path, base: repo.base, head: repo.branch("change", { "a.js": code }) };
  const alone = await review(task, await teamOn({ client, ...cluster }, "capped", { max_slots: 1 }));
  const shared = await review(task);
  expect(shared.run.commands.some(({ step, worker }) => step === "mutant" && worker)).toBe(true);
  expect(shared.strength.survivors).not.toEqual([]);
  expect([shared.verdict_digest, shared.strength]).toEqual([alone.verdict_digest, alone.strength]);
});

test("a result is reused on another worker, and by no other tenant", async () => {
  const { client, workers, worker, review, ...cluster } = await fleetOf(1);
  const repo = createRepository({
    ".veto.yml": JSON.stringify({
      ...STEPS_ONLY,
      test: { run: "printf '1..1\\nok - a\\n'", report: { format: "tap" } },
    }),
  });
  const [first, second] = [repo.commit({ one: "" }), repo.commit({ two: "" })];
  const task = (base, head) => ({ kind: "commit", repo: repo.path, base, head });
  const sides = ({ run }) => run.commands.map(({ side }) => side);
  expect(sides(await review(task(repo.base, first)))).toEqual(["head"]);
  await workers[0].stop();
  await worker();
  expect(sides(await review(task(first, second)))).toEqual([]);
  expect(sides(await review(task(first, second), await teamOn({ client, ...cluster }, "b")))).toEqual(["head"]);
});
