import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "@veto/installation";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../../../../test/support/scratch.ts";
import { layer, setUp } from "../testing/set-up.ts";
import { workerHome } from "../testing/workers.ts";

const fill = (path, mb) => `head -c ${mb}M /dev/zero > ${path}`;
// tail keeps a line until it ends, and this one stays open.
const hold = (mb) => `{ head -c ${mb}M /dev/zero; sleep 600; } | tail -n 1`;
const DISK = { disk_mb: 4 };

const EXCESSES = [
  ["memory", "one process", hold(100), { memory_mb: 64 }],
  ["memory", "several processes together", `${hold(30)} & ${hold(30)} & ${hold(30)}`, { memory_mb: 64 }],
  ["processes", "many children", "for n in $(seq 30); do sleep 600 & done; wait", { processes: 20 }],
  ["disk", "one file", `${fill("large", 20)}; sleep 600`, DISK],
  ["disk", "a command that exits at once", `${fill("a", 3)}; ${fill("b", 3)}`, DISK],
  ["disk", "the home and /tmp together", `${fill("~/a", 3)}; ${fill("$TMPDIR/b", 3)}; sleep 600`, DISK],
  [
    "disk",
    "files with no name",
    `exec 5>c 6>d; rm c d; ${fill("/dev/fd/5", 3)}; ${fill("/dev/fd/6", 3)}; sleep 600`,
    DISK,
  ],
  ["disk", "empty files", "mkdir many; cd many; seq 2500 | xargs touch", { disk_mb: 1 }],
];

describe.each([{ overlays: true }, { overlays: false }, { unsafe: true }])("%j", (options) => {
  test.each(EXCESSES)("the %s limit holds against %s", async (ending, _, text, limits) => {
    const { run } = await setUp(options);
    expect(await run(text, { limits })).toMatchObject({ ending, exitCode: null });
  });

  test("what the tree already holds, and a hard link, do not count as written", async () => {
    const { run } = await setUp({ ...options, files: { large: Buffer.alloc(6_000_000, 1) } });
    for (const name of ["a", "b"]) {
      const text = `${fill(name, 3)}; ln ${name} ${name}2`;
      expect(await run(text, { limits: DISK })).toMatchObject({ ending: "exited", exitCode: 0 });
    }
  });
});

test("Node runs under small limits, though it reserves more memory and starts threads", async () => {
  const { say } = await setUp();
  const limits = { memory_mb: 64, processes: 4 };
  expect(await say("node -e 'setTimeout(console.log, 300, `ran`)'", { limits })).toBe("ran");
});

test("memory that forked processes share counts once", async () => {
  const { run } = await setUp();
  const text = "perl -e '$shared = q(x) x shift; fork; fork; fork; sleep 1' 20000000";
  expect(await run(text, { limits: { memory_mb: 100 } })).toMatchObject({ ending: "exited", exitCode: 0 });
});

test("/dev/shm, and folders too deep for a path, count as disk and are removed", async () => {
  const { run, sandbox, scratch } = await setUp();
  const deep = `for n in $(seq 25); do mkdir ${"d".repeat(200)}; cd -P d*; done`;
  const result = await run(`${deep}; ${fill("a", 3)}; ${fill("/dev/shm/b", 3)}`, { shell: "bash", limits: DISK });
  expect(result.ending).toBe("disk");
  await sandbox.dispose();
  expect(readdirSync(scratch)).toEqual([]);
});

test.each([true, false])("every limit holds for an ordinary user, with overlays: %s", async (overlays) => {
  const { finish, scratch } = workerHome({ ordinary: true });
  const locked = `mkdir locked; ${fill("locked/a", 3)}; ${fill("locked/b", 3)}; chmod 0 locked`;
  const commands = [...EXCESSES.map(([, , run, limits]) => ({ run, limits })), { run: locked, limits: DISK }];
  const [{ enforcement }, ...results] = await finish({ options: { overlays }, commands });
  expect(enforcement.processes).toBe("watch+rlimit");
  expect(results.map((result) => result.ending ?? result)).toEqual([...EXCESSES.map(([ending]) => ending), "disk"]);
  expect(readdirSync(scratch)).toEqual([]);
});

test.each([
  ["and exits", `${fill("a", 40)}; exit 1`],
  ["and waits", `${fill("a", 40)}; sleep 600`],
])("a full disk is a fault when a command within its limit fills it %s", async (_, run) => {
  const { finish, scratch } = workerHome();
  const smallDisk = [findProgram("bwrap"), "--dev-bind", "/", "/", "--size", "33554432", "--tmpfs", scratch];
  const [, result] = await finish({ commands: [{ run }] }, [...smallDisk, "--die-with-parent"]);
  expect(result).toMatchObject({ fault: "sandbox_unavailable", message: expect.stringContaining("is full") });
});

// A plain folder stands in for the cgroup: tests may not touch one that they were not given.
describe("a delegated cgroup", () => {
  test.each([
    ["memory", { "memory.events": "max 9\noom 1\noom_kill 1\n" }],
    ["processes", { "pids.events": "max 3\n" }],
  ])("takes the command with its limits, and names an excess of %s", async (ending, events) => {
    const parent = layer({ "cgroup.controllers": "cpu memory pids\n" });
    const { run, driver } = await setUp({ env: { VETO_SANDBOX_CGROUP: parent } });
    const before = readdirSync(parent);
    const group = () =>
      join(
        parent,
        readdirSync(parent).find((name) => !before.includes(name)),
      );
    const onOutput = () => writeFiles(group(), events);
    expect(await run("echo; sleep 600", { limits: { memory_mb: 100 }, onOutput })).toMatchObject({ ending });
    expect(readFileSync(join(group(), "memory.max"), "utf8")).toBe("104857600");
    expect(readFileSync(join(group(), "cgroup.procs"), "utf8")).toMatch(/^\d+$/);
    expect(driver.enforcement).toMatchObject({ memory: "watch+cgroup", processes: "watch+cgroup" });
  });

  test("is refused if it lacks a controller", async () => {
    const env = { VETO_SANDBOX_CGROUP: layer({ "cgroup.controllers": "pids\n" }) };
    await expect(setUp({ env })).rejects.toThrow(/VETO_SANDBOX_CGROUP.*controller for memory/);
  });
});
