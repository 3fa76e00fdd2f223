import { readdirSync } from "node:fs";
import { problem, scriptedServer } from "@veto/client/testing";
import { failure, lines } from "@veto/scanner/testing";
import { expect, onTestFinished, test } from "vitest";
import { metricValue, startService } from "../../../../test/support/fleet.ts";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { veto } from "../testing/run.ts";

const LOG = lines(
  failure("order 1 is lost", "a"),
  "junk",
  failure("order 2 is lost", "b"),
  failure("slow", "c"),
  failure("slow", "c"),
);

function place(files = { "app.log": LOG }) {
  const [cwd, data] = [scratchFolder(), scratchFolder()];
  writeFiles(cwd, files);
  const env = { VETO_DATA: data, VETO_URL: "", VETO_TOKEN: "", VETO_STORE: "" };
  return { cwd, data, env, scan: (...args) => veto(["scan", ...args], { cwd, env, stdin: LOG }) };
}

test("a table says what recurs, what was skipped and what the budget left out", async () => {
  const { code, out, err } = await place().scan("app.log", "--budget", "1");
  expect(code).toBe(0);
  expect(err).toBe("app.log: skipped 1 malformed line: 2\n");
  expect(out.replace(/[0-9a-f]{16}/g, "0123456789abcdef")).toBe(
    [
      "ID                CONFIDENCE  ORIGINS  COUNT  SIGNATURE",
      "0123456789abcdef  medium      2        2      order <*> is lost",
      "  seen       2026-01-01T00:00:00.000Z",
      "  evidence   app.log:1: order 1 is lost",
      "",
      "1 finding. Read 5 records: 4 with a failure, 1 malformed.",
      "The budget left out 1 more (see --budget). The best of them:",
      "  0123456789abcdef  slow\n",
    ].join("\n"),
  );
});

test("a scan that only looks gives the same answer each time, and writes nothing", async () => {
  const { scan, data } = place();
  const { out } = await scan("-", "--json");
  expect(JSON.parse(out).findings).toHaveLength(2);
  expect((await scan("-", "--json")).out).toBe(out);
  expect(readdirSync(data)).toEqual([]);
});

test("a log's text stays text, in a terminal and in a ticket", async () => {
  const text = "@team\n```\n# Heading \u0007<img src=x>";
  const { scan } = place({ "app.log": lines(failure(text, "a"), failure(text, "b")) });
  expect((await scan("app.log")).out).toContain("\\u0007");
  const { out } = await scan("app.log", "--format", "markdown");
  const [before, inside, after, ...more] = out.split(/^```.*\n/m);
  expect(before).toMatch(/medium confidence, seen 2 times from 2 origins/);
  expect(inside).toContain("evidence   app.log:2: @team");
  expect([`${before}${after}`.includes("@team"), more]).toEqual([false, []]);
});

test("a log in another format gets a hint, and the hint works", async () => {
  const { scan } = place({ "app.log": lines({ lvl: "error", msg: "x" }, { lvl: "error", msg: "x" }) });
  expect(await scan("app.log")).toMatchObject({
    out: expect.stringContaining("No failure recurs"),
    err: expect.stringContaining("--field level=NAME"),
  });
  expect((await scan("app.log", "--field", "level=lvl")).out).toContain("1 finding");
});

test("with no file and no fleet, this machine's store is read", async () => {
  const { scan, cwd, env } = place();
  for (const head of ["a", "b"]) await veto(["review", "--repo", "absent", "--head", head], { cwd, env });
  const { findings } = JSON.parse((await scan("--json")).out);
  expect(findings).toMatchObject([
    { source: "environment", origins: 2, signature: expect.stringContaining("repo_unreachable") },
  ]);
});

test.each([
  ["absent.log", "cannot read"],
  [".", "EISDIR"],
  ["app.log --submit", "needs --repo"],
  ["app.log --wait", "need --submit"],
  ["- --every 1m", "nor read stdin"],
  ["app.log --every soon", "Expected a duration"],
  ["app.log --every 4w", "at most 24d"],
  ["app.log --repo=-x", "must not start with -"],
  ["app.log --budget 0", "whole number"],
])("`scan %s` is refused", async (args, message) => {
  expect(await place().scan(...args.split(" "))).toMatchObject({
    code: 2,
    out: "",
    err: expect.stringContaining(message),
  });
});

test("the service outlives a producer that refuses it, and says that it is not ready", async () => {
  const { url } = await scriptedServer(problem(401, "unknown token"));
  const env = { ...place().env, VETO_URL: url, VETO_TOKEN: "revoked" };
  const service = await startService(["scan", "--every", "20ms"], { env });
  onTestFinished(() => service.stop());
  await expect
    .poll(async () => metricValue(await service.metrics(), 'veto_scan_cycles_total{result="error"}'))
    .toBeGreaterThan(1);
  expect(await service.readiness()).toMatchObject({
    ready: false,
    problems: { producer: expect.stringContaining("unknown token") },
  });
});
