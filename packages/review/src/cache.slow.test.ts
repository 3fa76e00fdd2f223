import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { trimCaches } from "./index.ts";
import { BREAKING, commandsOf, createChange, createFixture, HARMLESS, PLAIN, verdictOf } from "./testing/fixture.ts";
import { bundleReviewScript } from "./testing/script.ts";

const FILES = {
  ".veto.yml": JSON.stringify({
    ...PLAIN,
    bootstrap: { run: "mkdir deps && cp lock deps/installed", inputs: ["lock"] },
    test: { run: "sh test/run.sh" },
  }),
  "test/run.sh": "grep -qx 42 answer && cat deps/installed test/fixture && git log -p\n",
  "test/fixture": "fixture\n",
  lock: "1\n",
  answer: "42\n",
};

const pathsIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => pattern.test(path))
    .map((path) => join(folder, path));

function removeFrom(folder, pattern) {
  const paths = pathsIn(folder, pattern);
  for (const path of paths) rmSync(path, { recursive: true, force: true });
  return paths.length;
}

test.each([
  ["passed", HARMLESS],
  ["rejected", BREAKING],
])("a cold and a warm review that end %s have the same verdict_digest", async (outcome, edits) => {
  const fixture = createFixture();
  const { task } = createChange(edits, FILES);
  const cold = await fixture.review(task);
  fixture.lookups.length = 0;
  const warm = await fixture.review(task);
  expect([cold.outcome, warm.verdict_digest]).toEqual([outcome, cold.verdict_digest]);
  expect(fixture.lookups.filter((lookup) => /^(mirror|checkout|layer) miss/.test(lookup))).toEqual([]);
  expect(commandsOf(warm)).not.toContain("bootstrap head");
});

test("concurrent reviews, also of other workers on the same folder, share one checkout and one bootstrap", async () => {
  const folder = scratchFolder();
  const desks = [createFixture({ folder }), createFixture({ folder })];
  const repo = createRepository(FILES);
  const heads = [1, 2, 3, 4].map((n) => repo.branch(`change-${n}`, { note: `${n}\n` }));
  const manifests = await Promise.all(
    heads.map((head, n) => desks[n % 2].review({ kind: "commit", repo: repo.path, head })),
  );
  expect(manifests.map(({ outcome }) => outcome)).toEqual(Array(4).fill("passed"));
  expect(manifests.flatMap(commandsOf).filter((command) => command.startsWith("bootstrap"))).toHaveLength(1);
  expect(desks.flatMap(({ lookups }) => lookups).filter((lookup) => lookup === "checkout miss")).toHaveLength(1);
});

test("a layer is not used for other inputs, another command or another tenant", async () => {
  const fixture = createFixture();
  const { repo, task } = createChange(HARMLESS, FILES);
  await fixture.review(task);
  const others = [
    await fixture.review({ ...task, head: repo.branch("upgrade", { lock: "2\n" }) }),
    await fixture.review({ ...task, commands: { bootstrap: "mkdir deps && touch deps/installed" } }),
    await fixture.review(task, { tenant: "other" }),
  ];
  expect(others.map(commandsOf)).toEqual(Array(3).fill(["bootstrap head", "tests head"]));
  expect(fixture.log(others[0])).toMatch(/^2\n/);
});

const LOSSES = [
  ["the whole cache", /^v1$/],
  ["the mirror", /\/mirror$/],
  ["the mirror's objects", /mirror\/current\/content\/objects\/\w\w$/],
  ["one file of a checkout", /checkouts\/.*\/fixture$/],
  ["one file of a layer", /layers\/.*\/installed$/],
];

describe.each(LOSSES)("deleting %s costs only time", (_, pattern) => {
  test("between two reviews", async () => {
    const fixture = createFixture();
    const { task } = createChange(HARMLESS, FILES);
    const before = await fixture.review(task);
    await fixture.checker.close();
    expect(removeFrom(fixture.cacheFolder, pattern)).toBeGreaterThan(0);
    expect((await fixture.review(task)).verdict_digest).toBe(before.verdict_digest);
  });

  test("as the change's tests start", async () => {
    let removed = 0;
    const before = ({ run }) => {
      if (run.includes("run.sh")) removed ||= removeFrom(fixture.cacheFolder, pattern);
    };
    const fixture = createFixture({ hooks: { before } });
    expect(verdictOf(await fixture.review(createChange(HARMLESS, FILES).task))).toEqual(["passed"]);
    expect(removed).toBeGreaterThan(0);
  });
});

test.each(["inspect", "checkout", "bootstrap", "tests", "control"])(
  "deleting the cache as the stage %s starts leaves the verdict as it was",
  async (at) => {
    const fixture = createFixture();
    let removed = 0;
    const onStage = (stage) => {
      if (stage === at) removed ||= removeFrom(fixture.cacheFolder, /^v1$/);
    };
    expect(verdictOf(await fixture.review(createChange(BREAKING, FILES).task, { onStage }))).toEqual([
      "rejected",
      "tests_failed",
    ]);
    expect(removed).toBe(1);
  },
);

test("a lost test file does not make a red change pass", async () => {
  let removed = 0;
  const before = () => {
    removed ||= removeFrom(fixture.cacheFolder, /checkouts\/.*\/run\.sh$/);
  };
  const fixture = createFixture({ hooks: { before } });
  const policy = { test: { run: "test ! -e run.sh || sh run.sh" } };
  const { task } = createChange(BREAKING, { answer: "42\n", "run.sh": "grep -qx 42 answer\n" });
  expect(verdictOf(await fixture.review({ ...task, policy }))).toEqual(["rejected", "tests_failed"]);
  expect(removed).toBe(1);
});

test("a cache that never stays is the environment's fault", async () => {
  const fixture = createFixture({ hooks: { after: () => removeFrom(fixture.cacheFolder, /^v1$/) } });
  expect(verdictOf(await fixture.review(createChange(BREAKING).task))).toEqual(["inconclusive", "checkout_mismatch"]);
});

test("a worker that is killed in mid-build leaves nothing that a later review trusts or waits long for", async () => {
  const folder = scratchFolder();
  const { task } = createChange(HARMLESS, FILES);
  const child = spawn(process.execPath, [await bundleReviewScript(), folder, JSON.stringify(task), "stall"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  expect(String(await once(child.stdout, "readable").then(() => child.stdout.read()))).toContain("stalled");
  child.kill("SIGKILL");
  await once(child, "close");
  const fixture = createFixture({ folder });
  const left = pathsIn(fixture.cacheFolder, /locks\/\w+$|lease-|drafts\/[\w-]+$/);
  expect(left.some((path) => path.includes("locks"))).toBe(true);
  for (const path of left) utimesSync(path, 1, 1);
  const manifest = await fixture.review(task);
  expect([manifest.outcome, ...commandsOf(manifest)]).toEqual(["passed", "bootstrap head", "tests head"]);
  await fixture.checker.close();
  expect(pathsIn(fixture.cacheFolder, /drafts\/./)).toEqual([]);
});

describe("trimming", () => {
  test("removes the least recently used entries first, and nothing that is not Veto's", async () => {
    const fixture = createFixture();
    const [older, newer] = [createChange(HARMLESS, FILES).task, createChange(HARMLESS, FILES).task];
    await fixture.review(older);
    await fixture.checker.close();
    const ofOlder = await trimCaches(fixture.cacheFolder, Infinity);
    await fixture.review(newer);
    await fixture.checker.close();
    const foreign = join(fixture.cacheFolder, "a/b/c/d/e/notes");
    mkdirSync(dirname(foreign), { recursive: true });
    writeFileSync(foreign, "mine");
    const all = await trimCaches(fixture.cacheFolder, Infinity);
    expect(all).toMatchObject({ entries: 6, removedEntries: 0, removedBytes: 0 });
    const half = await trimCaches(fixture.cacheFolder, all.bytes - ofOlder.bytes);
    expect([half.entries, half.removedEntries, half.bytes + half.removedBytes]).toEqual([3, 3, all.bytes]);
    expect(commandsOf(await fixture.review(newer))).toEqual(["tests head"]);
    await fixture.checker.close();
    expect(await trimCaches(fixture.cacheFolder, 0)).toMatchObject({ entries: 0, bytes: 0 });
    expect(pathsIn(fixture.cacheFolder, /notes$/)).toEqual([foreign]);
  });

  test("leaves what a review is using, and follows by itself once the cache is too large", async () => {
    const trims = [];
    const fixture = createFixture({
      cacheBytes: 1,
      hooks: { after: async () => trims.push(await trimCaches(fixture.cacheFolder, 0)) },
    });
    const manifest = await fixture.review(createChange(HARMLESS, FILES).task);
    expect([manifest.outcome, ...commandsOf(manifest)]).toEqual(["passed", "bootstrap head", "tests head"]);
    expect(trims.map(({ removedEntries }) => removedEntries)).toEqual([0, 0]);
    await fixture.checker.close();
    expect(await trimCaches(fixture.cacheFolder, Infinity)).toMatchObject({ entries: 0 });
  });

  test("finds nothing in a folder that is not there", async () => {
    expect(await trimCaches(join(scratchFolder(), "none"), 0)).toEqual({
      entries: 0,
      bytes: 0,
      removedEntries: 0,
      removedBytes: 0,
    });
  });
});
