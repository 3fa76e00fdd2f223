import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { VetoClient } from "@veto/client";
import { expect, onTestFinished, test } from "vitest";
import { blocksOf } from "./infra/programs.ts";
import { scratchFolder } from "./support/scratch.ts";

function startDemo(args, env = {}) {
  const temporary = scratchFolder();
  const script = join(import.meta.dirname, "../scripts/demo.mjs");
  const child = spawn(process.execPath, [script, ...args], { env: { ...process.env, TMPDIR: temporary, ...env } });
  const exited = once(child, "close").then(([code]) => code);
  const demo = {
    output: "",
    temporary,
    exited,
    stop() {
      child.kill("SIGINT");
      return exited;
    },
  };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => (demo.output += text));
  onTestFinished(demo.stop);
  return demo;
}

test("the demo shows each outcome, stays up when asked to, and leaves nothing behind", async () => {
  const users = scratchFolder();
  const demo = startDemo(["--keep"], { VETO_DATA: users, VETO_STORE: users });
  await expect.poll(() => demo.output, { timeout: 170_000 }).toMatch(/Token .*\n|The demo failed/);
  expect(demo.output).toContain("Every result is as expected.");
  expect(new Set(demo.output.match(/(?<=^[✓✗?] )\w+/gm))).toEqual(
    new Set(["approved", "rejected", "needs", "inconclusive", "reproduced", "not_reproduced"]),
  );
  const withoutHashAndTime = (text) => text.replace(/\b[0-9a-f]{7}( on \w+) +\(.*?\)/g, "$1");
  expect(withoutHashAndTime(demo.output)).toContain(withoutHashAndTime(blocksOf("README.md", "text")[0]));

  const [, url, token] = /Page +(\S+)\n +Token +(\S+)/.exec(demo.output);
  expect((await fetch(url)).headers.get("content-type")).toContain("text/html");
  const client = new VetoClient({ url, token });
  await expect.poll(async () => (await client.list({ outcome: "approved" })).reviews.length).toBeGreaterThan(1);

  expect(await demo.stop()).toBe(0);
  expect([readdirSync(demo.temporary), readdirSync(users)]).toEqual([[], []]);
});

test("the demo fails, says why and cleans up when its fleet cannot start", async () => {
  const demo = startDemo([], { VETO_SANDBOX_MOUNTS: "not/absolute" });
  expect(await demo.exited).toBe(1);
  expect(demo.output).toMatch(/The demo failed[\s\S]*VETO_SANDBOX_MOUNTS/);
  expect(readdirSync(demo.temporary)).toEqual([]);
});

test.runIf(process.env.VETO_LONG)(
  "with --forge, the demo lands two pull requests and vetoes one",
  { timeout: 900_000 },
  async () => {
    const demo = startDemo(["--forge"]);
    expect(await demo.exited, demo.output).toBe(0);
    expect(demo.output.match(/Landed as/g)).toHaveLength(2);
    expect(readdirSync(demo.temporary)).toEqual([]);
  },
);
