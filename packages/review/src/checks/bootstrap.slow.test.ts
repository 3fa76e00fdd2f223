import { expect, test } from "vitest";
import { commandsOf, createChange, createFixture, HARMLESS, PROJECT, verdictOf } from "../testing/fixture.ts";

const FILES = { ...PROJECT, "setup.sh": "true\n" };
const taskFor = (edits, bootstrap = {}, files = FILES) => ({
  ...createChange(edits, files).task,
  policy: { bootstrap: { run: "sh setup.sh", ...bootstrap }, test: { run: "grep -qx 42 answer", harness: [] } },
});

const UNAVAILABLE = "echo 'npm error code E503'; exit 1";

/** A fixture whose registry is down for the installs at these places in its order. */
function withOutage(...failing) {
  let count = 0;
  const before = ({ run }) => (run.includes("setup.sh") && failing.includes(++count) ? { run: UNAVAILABLE } : {});
  return createFixture({ hooks: { before } });
}

test("a change that breaks bootstrap is blamed after a control run, even if the base's layer is cached", async () => {
  const fixture = createFixture();
  const task = taskFor({ "setup.sh": "echo no such package; false\n" });
  for (const _ of ["cold", "warm"]) {
    const manifest = await fixture.review(task);
    expect(verdictOf(manifest)).toEqual(["rejected", "bootstrap_failed"]);
    expect(commandsOf(manifest).filter((command) => command === "bootstrap base")).toHaveLength(5);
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

test("a networked bootstrap is blamed for a failure that is no outage", async () => {
  const manifest = await createFixture().review(
    taskFor({ "setup.sh": "echo npm error code E404; false\n" }, { network: true }),
  );
  expect(verdictOf(manifest)).toEqual(["rejected", "bootstrap_failed"]);
});

test("a registry that answers 503, 200 and 503 does not reject a note", async () => {
  const task = taskFor(HARMLESS, { network: true });
  expect(verdictOf(await withOutage(1, 3).review(task))).toEqual(["passed"]);
  // The control's install then cannot stand for the change's.
  task.policy.reuse = false;
  expect(verdictOf(await withOutage(1, 3).review(task))).toEqual(["passed"]);
  expect(verdictOf(await withOutage(1, 3, 4).review(task))).toEqual(["inconclusive", "registry_unreachable"]);
});

test("an outage of the registry never lands on whoever touched the lockfile", async () => {
  const task = taskFor({ "setup.sh": "true # a new dependency\n" }, { network: true, inputs: ["setup.sh"] });
  expect(await withOutage(1).review(task)).toMatchObject({
    outcome: "passed",
    warnings: [{ code: "bootstrap_flaky" }],
  });
  expect(verdictOf(await withOutage(1, 2, 3, 4).review(task))).toEqual(["inconclusive", "registry_unreachable"]);
});

test("a change that leaves bootstrap's inputs alone is never blamed for it", async () => {
  const manifest = await withOutage(1).review(taskFor(HARMLESS, { inputs: ["setup.sh"] }));
  expect(manifest.outcome).toBe("passed");
  expect(commandsOf(manifest)).toEqual(["bootstrap head", "bootstrap base", "tests head"]);
});
