import { join } from "node:path";
import { VetoClient } from "@veto/client";
import { problem, receipts, scriptedServer } from "@veto/client/testing";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { failure, lines, scanOf } from "./testing/scans.ts";

const UNKNOWN = problem(404, "no such review");

/** Cycles over one recurring failure, against a producer that gives these answers in turn. */
async function cyclesWith(...answers) {
  const cwd = scratchFolder();
  writeFiles(cwd, { "app.log": lines(failure("it broke", "a"), failure("it broke", "b")) });
  const client = new VetoClient({ url: (await scriptedServer(...answers)).url, token: "t", retryForMs: 0 });
  const submit = { client, repo: "/srv/app", head: "a".repeat(40), minConfidence: "medium", env: {} };
  return () => scanOf({ statePath: join(cwd, "state.json"), submit, sources: { cwd, files: ["app.log"] } });
}

test("what could not be filed while the fleet was down is filed by the next cycle, and counted once", async () => {
  const cycle = await cyclesWith(UNKNOWN, problem(503, "Redis is down"), UNKNOWN, receipts);
  await expect(cycle()).rejects.toThrow("Redis is down");
  expect(await cycle()).toMatchObject({ filed: 1, findings: [{ count: 2 }] });
});

test("a task that the fleet has lost is filed again", async () => {
  const cycle = await cyclesWith(UNKNOWN, receipts, UNKNOWN, UNKNOWN, receipts);
  expect([(await cycle()).filed, (await cycle()).filed]).toEqual([1, 1]);
});

test("a finding that another scanner has just filed is known, not an error", async () => {
  const cycle = await cyclesWith(UNKNOWN, problem(409, "the same id with other content"));
  expect(await cycle()).toMatchObject({ filed: 0, findings: [{ filing: { status: "known" } }] });
});
