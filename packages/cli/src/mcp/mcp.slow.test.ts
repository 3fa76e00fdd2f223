import { PassThrough } from "node:stream";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { expect, onTestFinished, test } from "vitest";
import { fleetForTest } from "../../../../test/support/fleet.ts";
import { createRepository } from "../../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { checkedRepository, heldCommand, PLAIN_POLICY } from "../../../../test/support/tasks.ts";
import { main } from "../program.ts";
import { builtServer, CALC, connected, idIn, PATIENT } from "./testing/agent.ts";

const guarded = (sum) => `export const add = (a, b) => {
  if (a < 0) throw new RangeError("negative");
  return ${sum};
};
`;
const envWith = (given) => ({ PATH: process.env.PATH, HOME: process.env.HOME, VETO_DATA: scratchFolder(), ...given });

/** `veto mcp` in this process, for a client of the protocol of 2025. The stdio framing is the same in both directions, so the client can borrow it. */
async function inProcess(cwd, env = {}) {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough().resume()];
  const { signal } = new AbortController();
  const served = main(["mcp"], {
    stdin,
    stdout,
    stderr,
    cwd,
    env: envWith(env),
    interruption: () => signal,
    setExitCode() {},
  });
  const leave = () => stdin.end() && served;
  onTestFinished(leave);
  return { ...(await connected(new StdioServerTransport(stdout, stdin))), leave };
}

test("the SDK's client takes the built command from a failing change past a witness to a passing one", async () => {
  const { path } = createRepository({ ...CALC, "calc.mjs": guarded("a + b") });
  const { client, call } = await builtServer(path, envWith({}));
  expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(["review_worktree", "submit", "wait", "read_failure", "read_log"]);

  writeFiles(path, { "calc.mjs": guarded("a - b") });
  const rejected = await call("review_worktree", { seconds: 280 });
  expect(rejected).toMatch(
    /^rejected: [\s\S]*\n2\. The test "adds" fails at test\/calc\.test\.mjs:4[\s\S]*\nNext: fix/,
  );
  expect(rejected.length).toBeLessThan(2000);
  expect(await call("read_failure", { id: idIn(rejected), number: 2 })).toContain("-1 !== 5");
  expect(await call("read_log", { id: idIn(rejected), search: "NOT OK" })).toMatch(
    /\n\d+ │ +not ok 1 - adds|\n\d+ │ not ok 1 - adds/,
  );

  writeFiles(path, CALC);
  expect(await call("review_worktree", { seconds: 280 })).toMatch(
    /^needs sign-off.*\n\d+ lines: .*to read\n[\s\S]*│ call: add\(.*\n.*│ before: throws .*\n.*│ now: returns[\s\S]*→ Restore the old/,
  );

  writeFiles(path, { "calc.mjs": guarded("(a + b)") });
  expect(await call("review_worktree", { seconds: 280 })).toMatch(
    /^passed: .*\n2 lines: 2 (tested|harmless)\nEach changed line is .*\nId: \w+\nNext: nothing has to change\.$/,
  );
});

test("a slow review is waited for in turns, is replaced by the next, and stops when the client leaves", async () => {
  const held = heldCommand();
  onTestFinished(held.release);
  const { path } = createRepository({ ".veto.yml": `${PLAIN_POLICY}test:\n  run: ${held.commands.test}\n` });
  const { call, leave } = await inProcess(path);
  writeFiles(path, { untracked: "1\n" });
  const id = idIn(await call("review_worktree", { seconds: 0 }));
  await expect.poll(held.pids, PATIENT).toHaveLength(1);
  const told = [];
  expect(await call("wait", { id, seconds: 0.1 }, { onprogress: ({ message }) => told.push(message) })).toMatch(
    /^running test.*\n.*\nNext: there is no result yet/,
  );
  expect(told[0]).toMatch(/^running test/);
  expect(await call("read_log", { id })).toBe("ERROR the review has not finished; call wait first");

  const [first] = held.pids();
  const next = idIn(await call("review_worktree", { seconds: 0 }));
  expect(await call("wait", { id })).toBe(`ERROR a later review of the work tree replaced it: ${next}`);
  await expect.poll(() => held.pids().filter((pid) => pid !== first), PATIENT).toHaveLength(1);
  await leave();
  await expect.poll(held.pids, PATIENT).toEqual([]);
});

test("a commit is submitted to the fleet and its log is read, and bad input gets its cause", async () => {
  const fleet = await fleetForTest();
  const { call } = await inProcess(checkedRepository().path, { VETO_URL: fleet.url, VETO_TOKEN: fleet.token });
  const id = idIn(await call("submit", { head: "bad" }));
  expect(await call("wait", { id, seconds: 280 })).toContain("1. tests_failed (the change's fault)");
  expect(await call("read_log", { id })).toBe("test_log ends at line 1.\n1 │ broken");
  expect(await call("read_log", { id, log: "lint" })).toMatch(/^ERROR the review has no lint; its artifacts are /);
  expect(await call("read_failure", { id, number: 2 })).toBe("ERROR the review has 1 problem, so there is no number 2");
  expect(await call("wait", { id: "none" })).toMatch(/^ERROR .*no such review/);
  expect(await call("review_worktree", { test: "true" })).toMatch(/^ERROR .*test/s);
});
