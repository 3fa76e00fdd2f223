import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { findProgram } from "@veto/installation";
import { expect, test } from "vitest";
import { BREAKING, createChange, createFixture, HARMLESS, PROJECT, verdictOf } from "./testing/fixture.ts";

const FAILED = ["inconclusive", "service_failed"];
const folders = ["initdb", "redis-server"].map((name) => dirname(realpathSync(findProgram(name))));
const env = { PATH: [...folders, process.env.PATH].join(delimiter) };
const REDIS = { run: "redis-server --save ''", ready: "redis-cli ping" };
const POSTGRES = {
  run: "initdb -D /tmp/db -A trust --no-sync && exec postgres -D /tmp/db -k /tmp -F",
  ready: "pg_isready -h 127.0.0.1",
  timeout_s: 150,
};
const SCRIPTED = { ...PROJECT, "db.sh": "exec redis-server --save ''\n" };
const FROM_SCRIPT = { run: "sh db.sh", ready: REDIS.ready };

function taskWith(services, run, edits = HARMLESS, files = PROJECT) {
  return { ...createChange(edits, files).task, policy: { services, test: { run, services: Object.keys(services) } } };
}

test("PostgreSQL and Redis are new for each run, and each has its log", async () => {
  const { review, log } = createFixture({ env });
  const run = `psql -h 127.0.0.1 -qAt postgres -c "create table t as select 42" -c "table t" && redis-cli incr runs`;
  const task = taskWith({ db: POSTGRES, cache: REDIS }, run);
  const manifest = await review({ ...task, policy: { ...task.policy, steps: { e2e: task.policy.test } } });
  expect(verdictOf(manifest)).toEqual(["passed"]);
  expect([log(manifest, "e2e_log"), log(manifest)]).toEqual(["42\n1\n", "42\n1\n"]);
  expect(log(manifest, "test_db_log")).toContain("ready to accept connections");
  expect(log(manifest, "e2e_cache_log")).toContain("Ready to accept connections");
});

test.each([true, false])("runs at one time share no port, and leave no process (overlays: %s)", async (overlays) => {
  const { review, log } = createFixture({ env, sandboxOptions: { overlays } });
  const title = `service-of-${process.pid}`;
  const daemon = { run: `redis-server --save '' --daemonize yes --proc-title-template ${title}`, ready: REDIS.ready };
  const task = taskWith({ cache: daemon }, "redis-cli incr runs; grep -c : /proc/net/dev");
  const manifests = await Promise.all([review(task), review(task)]);
  const [, alone] = log(await review({ ...task, policy: { test: { run: "echo; grep -c : /proc/net/dev" } } })).split(
    "\n",
  );
  expect(manifests.map((manifest) => log(manifest))).toEqual([`1\n${alone}\n`, `1\n${alone}\n`]);
  const commandLineOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  expect(readdirSync("/proc").filter((pid) => commandLineOf(pid).includes(title))).toEqual([]);
});

test.each([true, false])("services start in turn, on a copy of the step's tree (overlays: %s)", async (overlays) => {
  const { review, log } = createFixture({ env, sandboxOptions: { overlays } });
  const seed = {
    run: 'redis-cli set seen "$(ls) $A"; touch own /tmp/done',
    ready: "test -e /tmp/done",
    env: { A: "a" },
  };
  const { task } = createChange({ ...HARMLESS, "test/new": "" }, { ...PROJECT, "test/old": "" });
  const run = "echo $(redis-cli get seen); test ! -e own";
  const policy = {
    services: { cache: REDIS, seed },
    steps: { build: { run: "ls test > built; rm answer" } },
    test: { run, needs: ["build"], services: ["cache", "seed"] },
  };
  const manifest = await review({ ...task, policy });
  expect([manifest.outcome, log(manifest)]).toEqual(["passed", "README.md built test a\n"]);
});

test.each([
  [{ run: "echo no such file; exit 3", ready: "false" }, /exits with 3 before it is ready.*no such file/],
  [{ run: "sleep 600", ready: "echo refused; false", timeout_s: 1 }, /is not ready within 1 s/],
])("a service that fails on the base too is not the change's fault: %j", async (db, message) => {
  const manifest = await createFixture().review(taskWith({ db }, "false", BREAKING));
  expect(verdictOf(manifest)).toEqual(FAILED);
  expect(manifest.reasons[0].message).toMatch(message);
  expect(manifest.artifacts).toHaveProperty("test_db_log");
});

test("a change that breaks a service's script is rejected, and one that fixes it passes", async () => {
  const { review, log } = createFixture({ env });
  const broken = { "db.sh": "echo error: bad flag; exit 2\n" };
  const manifest = await review(taskWith({ db: FROM_SCRIPT }, "true", broken, SCRIPTED));
  expect(verdictOf(manifest)).toEqual(["rejected", "tests_failed"]);
  expect(manifest.reasons[0].message).toContain("the service db fails");
  expect(log(manifest, "base_test_db_log")).toContain("Ready to accept connections");
  expect(manifest.run.commands.filter(({ side }) => side === "head")).toHaveLength(6);
  expect(manifest.reasons[0].excerpt).toContain("error: bad flag");
  const fixed = await review(taskWith({ db: FROM_SCRIPT }, "true", SCRIPTED, { ...PROJECT, ...broken }));
  expect(verdictOf(fixed)).toEqual(["passed"]);
});

test("a service that dies under the tests is theirs to answer for only if it outlives the base's", async () => {
  const { review } = createFixture({ env });
  const db = { run: "redis-server --save ''; echo out of disk; exit 9", ready: REDIS.ready };
  const ending = "redis-cli shutdown; false";
  expect(verdictOf(await review(taskWith({ db }, ending)))).toEqual(FAILED);
  const manifest = await review(taskWith({ db }, `grep 42 answer || { ${ending}; }`, BREAKING));
  expect(verdictOf(manifest)).toEqual(["rejected", "tests_failed"]);
});

test("an aborted review stops its services", async () => {
  const stop = new AbortController();
  const reviewing = createFixture({ env }).review(taskWith({ db: REDIS }, "echo started; sleep 600"), {
    signal: stop.signal,
    onOutput: (chunk) => String(chunk).includes("started\n") && stop.abort(new Error("withdrawn")),
  });
  await expect(reviewing).rejects.toThrow("withdrawn");
});

test("a service that fails on the old code does not prove a new test", async () => {
  const { task } = createChange({ ...SCRIPTED, "test/new": "" }, { ...PROJECT, "db.sh": "exit 1\n" });
  const policy = { services: { db: FROM_SCRIPT }, test: { run: "true", services: ["db"], prove: true } };
  expect(verdictOf(await createFixture({ env }).review({ ...task, policy }))).toEqual(["inconclusive", "base_broken"]);
});
