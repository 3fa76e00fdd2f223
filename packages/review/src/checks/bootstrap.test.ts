import { expect, test } from "vitest";
import { commandsOf, createChange, createFixture, HARMLESS, PROJECT, verdictOf } from "../testing/fixture.ts";

const FILES = { ...PROJECT, "setup.sh": "true\n" };
const taskFor = (edits, bootstrap = {}, files = FILES) => ({
  ...createChange(edits, files).task,
  policy: { bootstrap: { run: "sh setup.sh", ...bootstrap } },
});

/** A fixture whose registry is down for the commands at these places in its order. */
function withOutage(...failing) {
  let count = 0;
  return createFixture({ hooks: { before: () => (failing.includes(++count) ? { run: "exit 7" } : {}) } });
}

test("a change that breaks bootstrap is blamed after a control run, even if the base's layer is cached", async () => {
  const fixture = createFixture();
  const task = taskFor({ "setup.sh": "echo no such package; false\n" });
  for (const _ of ["cold", "warm"]) {
    const manifest = await fixture.review(task);
    expect(verdictOf(manifest)).toEqual(["rejected", "bootstrap_failed"]);
    expect(commandsOf(manifest)).toEqual(["bootstrap head", "bootstrap base", "bootstrap head"]);
    expect(fixture.log(manifest, "bootstrap_log")).toBe("no such package\n");
  }
});

test("a bootstrap that fails on the base too is the repository's", async () => {
  expect(verdictOf(await createFixture().review(taskFor(HARMLESS, { run: "false" })))).toEqual([
    "inconclusive",
    "base_broken",
  ]);
});

test("a change that fixes bootstrap is not blamed for tests that the base cannot run", async () => {
  const task = taskFor({ "setup.sh": "true\n", answer: "0\n" }, {}, { ...FILES, "setup.sh": "false\n" });
  expect(verdictOf(await createFixture().review(task))).toEqual(["inconclusive", "base_broken"]);
});

test("a bootstrap that passes a limit says which", async () => {
  const task = taskFor({ "setup.sh": "for n in 1 2 3 4; do head -c 900000 /dev/zero > $n; done\n" });
  task.policy.limits = { disk_mb: 1 };
  expect((await createFixture().review(task)).reasons).toMatchObject([
    { code: "limit_exceeded", message: expect.stringContaining("writes more than 1 MB") },
  ]);
});

test("a networked bootstrap is blamed only if it fails, the base's passes, and it fails again", async () => {
  const manifest = await createFixture().review(taskFor({ "setup.sh": "false\n" }, { network: true }));
  expect(verdictOf(manifest)).toEqual(["rejected", "bootstrap_failed"]);
  expect(commandsOf(manifest)).toEqual(["bootstrap head", "bootstrap base", "bootstrap head"]);
});

test("an outage of the registry never lands on whoever touched the lockfile", async () => {
  const task = taskFor({ "setup.sh": "true # a new dependency\n" }, { network: true, inputs: ["setup.sh"] });
  expect(await withOutage(1).review(task)).toMatchObject({
    outcome: "passed",
    warnings: [{ code: "bootstrap_flaky" }],
  });
  expect(verdictOf(await withOutage(1, 2).review(task))).toEqual(["inconclusive", "base_broken"]);
});

test("a change that leaves bootstrap's inputs alone is never blamed for it", async () => {
  const manifest = await withOutage(1).review(taskFor(HARMLESS, { inputs: ["setup.sh"] }));
  expect(manifest.outcome).toBe("passed");
  expect(commandsOf(manifest)).toEqual(["bootstrap head", "bootstrap base", "tests head"]);
});
