import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { oomKills } from "../limits/usage.ts";
import { setUp } from "../testing/set-up.ts";
import { markedSleep, workerHome } from "../testing/workers.ts";

// An earlier test file may have loaded the sandbox with the real module.
vi.hoisted(() => vi.resetModules());
vi.mock("../limits/usage.ts", { spy: true });

const FAULT = { code: "sandbox_unavailable" };

describe.each([{ unsafe: false }, { unsafe: true }])("%j", (options) => {
  test("an exit code, or a death by signal, is the command's own", async () => {
    const { run } = await setUp(options);
    const codes = { "exit 0": 0, "exit 1": 1, "no-such-program": 127, "kill -9 $$": 137, "kill 0": 143, "-x": 127 };
    for (const [text, exitCode] of Object.entries(codes)) {
      expect(await run(text), text).toMatchObject({ ending: "exited", exitCode });
    }
  });

  test("the streams are pipes that can be opened by name, and input is empty", async () => {
    const { run } = await setUp(options);
    const seen = { stdout: "", stderr: "" };
    const { stdout, stderr, log } = await run(
      "cat; [[ -p /dev/stdout ]] && echo out >/dev/stdout; echo error >/dev/stderr",
      {
        shell: "bash",
        capture: { stdout: 100, stderr: 3 },
        onOutput: (chunk, stream) => (seen[stream] += chunk),
      },
    );
    expect(seen).toEqual({ stdout: "out\n", stderr: "error\n" });
    expect(stdout).toEqual({ bytes: Buffer.from("out\n"), cut: false });
    expect(stderr).toEqual({ bytes: Buffer.from("err"), cut: true });
    expect(String(log).split("\n").sort()).toEqual(["", "error", "out"]);
  });

  test("a background child that holds stdout neither delays the end nor survives it", async () => {
    const { run } = await setUp(options);
    const { sleep, survivors } = markedSleep();
    expect(await run(`${sleep} & echo done`)).toMatchObject({ exitCode: 0, log: Buffer.from("done\n") });
    await expect.poll(survivors).toEqual([]);
  });

  test("a command ends at its timeout, or once it falls silent", async () => {
    const { run } = await setUp(options);
    const { sleep, survivors } = markedSleep();
    const stubborn = `trap '' TERM; ${sleep} & ${sleep}`;
    expect(await run(stubborn, { timeoutMs: 100 })).toMatchObject({ ending: "timeout", exitCode: null });
    expect(await run(stubborn, { stallMs: 100 })).toMatchObject({ ending: "stalled", exitCode: null });
    await expect.poll(survivors).toEqual([]);
  });

  test("an abort at any moment of the start throws its reason and leaves no process", async () => {
    const { run } = await setUp(options);
    const { sleep, survivors } = markedSleep();
    for (let ms = 0; ms < 40; ms++) {
      const signal = AbortSignal.timeout(ms);
      await expect(run(sleep, { signal })).rejects.toSatisfy((error) => error === signal.reason);
    }
    await expect.poll(survivors).toEqual([]);
  });

  test("a killed worker takes its command along, and the next one clears its scratch folder", async () => {
    const { start, scratch } = workerHome();
    const { sleep, sleepers, survivors } = markedSleep();
    const worker = start({ options, commands: [{ run: `${sleep} & ${sleep}` }] });
    await expect.poll(sleepers).toHaveLength(2);
    const left = readdirSync(scratch);
    await setUp({ ...options, scratch });
    expect(readdirSync(scratch)).toEqual(expect.arrayContaining(left));
    worker.kill("SIGKILL");
    await once(worker, "exit");
    await expect.poll(survivors).toEqual([]);
    await setUp({ ...options, scratch });
    expect(left.map((name) => existsSync(join(scratch, name)))).toEqual([false]);
  });
});

test("a daemon that has left its session is gone by the time the command has ended", async () => {
  const { run } = await setUp();
  const { sleep, survivors } = markedSleep();
  await run(`setsid sh -c 'touch up; exec ${sleep}' >/dev/null 2>&1 & until [ -e up ]; do :; done`);
  expect(survivors()).toEqual([]);
});

test("a worker that was too busy to listen does not call a finished command slow", async () => {
  const { run } = await setUp();
  const { sleep, survivors } = markedSleep();
  const blockUntilOver = () => {
    while (survivors().length > 0);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2100);
  };
  const result = await run(`echo ${sleep}`, { timeoutMs: 2000, stallMs: 2000, onOutput: blockUntilOver });
  expect(result).toMatchObject({ ending: "exited", exitCode: 0 });
});

test("output keeps a command from counting as stalled", async () => {
  const { run } = await setUp();
  expect(await run("while sleep 0.02; do echo; done", { stallMs: 2000, timeoutMs: 2500 })).toMatchObject({
    ending: "timeout",
  });
});

test("a long log is cut, while the listener still hears all of it", async () => {
  const { run } = await setUp();
  let heard = 0;
  const onOutput = (chunk) => (heard += chunk.length);
  const { log, exitCode } = await run("echo first; head -c 20000000 /dev/zero; echo last", {
    limits: { log_mb: 0.01 },
    onOutput,
  });
  expect({ exitCode, heard }).toEqual({ exitCode: 0, heard: 20_000_011 });
  expect(String(log)).toMatch(/^first\n.{5000,5300}\n\[veto: \d+ bytes cut here.*\n.{5000,5300}last\n$/);
});

test("disposing of a sandbox ends its command", async () => {
  const { run, sandbox, scratch } = await setUp();
  const { sleep, survivors } = markedSleep();
  await expect(run(`echo; ${sleep}`, { onOutput: () => sandbox.dispose() })).rejects.toMatchObject(FAULT);
  await sandbox.dispose();
  expect([survivors(), readdirSync(scratch)]).toEqual([[], []]);
  await expect(run("true")).rejects.toMatchObject(FAULT);
});

test("a listener that throws ends the command, and not the worker", async () => {
  const { run } = await setUp();
  const onOutput = () => {
    throw new Error("deaf");
  };
  await expect(run("echo; sleep 600", { onOutput })).rejects.toThrow("deaf");
});

test("a sandbox that cannot be built is a fault, while a command that only talks like bwrap is not", async () => {
  const { open, base, run } = await setUp();
  const broken = await open([base], { mounts: [{ source: "/no/such/folder", target: "/veto/objects" }] });
  await expect(broken.run("true")).rejects.toMatchObject({ ...FAULT, message: expect.stringContaining("/no/such") });
  expect(await run("echo 'bwrap: No permissions' >&2; exit 1")).toMatchObject({ ending: "exited", exitCode: 1 });
});

test("a sandbox that is killed from outside is a fault", async () => {
  const { run } = await setUp();
  const { sleep, sleepers, survivors } = markedSleep();
  const running = run(sleep).catch((error) => error);
  await expect.poll(sleepers).toHaveLength(1);
  const isOurChild = (pid) => readFileSync(`/proc/${pid}/status`, "utf8").includes(`PPid:\t${process.pid}\n`);
  process.kill(survivors().find(isOurChild), "SIGKILL");
  expect(await running).toMatchObject({ ...FAULT, message: expect.stringContaining("from outside") });
});

test("a failure is a fault if the host ran out of memory meanwhile", async () => {
  const { run } = await setUp();
  vi.mocked(oomKills).mockReturnValueOnce(0).mockReturnValueOnce(1);
  await expect(run("kill -9 $$")).rejects.toMatchObject({
    ...FAULT,
    message: expect.stringContaining("out of memory"),
  });
});

test("a worker that is paused past a timeout, while output fills the pipe, reports a fault of its own", async () => {
  const { sleep, sleepers } = markedSleep();
  const run = `${sleep} & until [ -e go ]; do sleep 0.05; done; head -c 1000000 /dev/zero; wait`;
  const { start, scratch } = workerHome();
  const worker = start({ options: { overlays: false }, commands: [{ run, timeoutMs: 4000 }] });
  const output = text(worker.stdout);
  await expect.poll(sleepers).toHaveLength(1);
  worker.kill("SIGSTOP");
  writeFileSync(join(scratch, readdirSync(scratch)[0], "tree/go"), "");
  await setTimeout(4000);
  worker.kill("SIGCONT");
  expect(await output).toMatch(/"fault":"sandbox_unavailable","message":"the worker was paused for/);
});

test("an ordinary user's command on a shared loopback has no rights, and is not on the host's network", async () => {
  const run =
    "id -u; grep CapEff /proc/self/status; cat /proc/sys/net/ipv4/ip_unprivileged_port_start; readlink /proc/self/ns/net";
  const [, { log, message }] = await workerHome({ ordinary: true }).finish({ commands: [{ run, shared: true }] });
  expect(log ?? message).toMatch(/^1000\nCapEff:\s0+\n0\nnet:/);
  expect(log).not.toContain(readlinkSync("/proc/self/ns/net"));
});
