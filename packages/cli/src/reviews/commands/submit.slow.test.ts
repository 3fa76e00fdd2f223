import { problem, receipts, scriptedServer } from "@veto/client/testing";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFleet } from "../../../../../test/support/fleet.ts";
import { writeFiles } from "../../../../../test/support/scratch.ts";
import { checkedRepository, diffTask, heldCommand } from "../../../../../test/support/tasks.ts";
import { APPROVAL, documentsOf, fixture, PATCH } from "../testing/samples.ts";

let fleet: Awaited<ReturnType<typeof startFleet>>;
beforeAll(async () => {
  fleet = await startFleet();
});
afterAll(() => fleet.stop());

/** On another machine, as far as the command can tell: it shares no folder with the fleet. */
const remoteDesk = (files) => fixture(files, { VETO_URL: fleet.url, VETO_TOKEN: fleet.token });
const asInput = (...tasks) => ({ stdin: JSON.stringify(tasks) });

test("a commit goes from submit to a verified envelope, under an id that is awkward in a URL", async () => {
  const { cwd, run, json } = remoteDesk();
  const repo = checkedRepository();
  const id = "pr/7 ?#%é";
  const flags = ["--repo", repo.path, "--head", "bad", "--review", APPROVAL, "--id", id, "--series", "a/b"];
  const waited = await run(["submit", ...flags, "--wait", "--format", "markdown"]);
  expect(waited).toMatchObject({ code: 1, out: expect.stringMatching(/^### ❌ Veto: rejected[\s\S]*tests_failed/) });
  expect(await json(["submit", ...flags])).toEqual({ id, state: "done" });
  expect(await run(["submit", ...flags, "--label", "a=b"])).toMatchObject({
    code: 2,
    err: expect.stringContaining("409"),
  });

  expect((await run(["show", id])).code).toBe(1);
  expect((await run(["logs", id])).out).toContain("broken");
  expect(await json(["series", "a/b"])).toMatchObject({ attempts: [{ id }], score_history: [0.9] });
  expect((await run(["list", "--repo", repo.path])).out).toMatch(
    /rejected +commit .* repo [0-9a-f]{7} +tests_failed\n$/,
  );
  expect(await run(["replay", id])).toMatchObject({ code: 0, out: expect.stringContaining("The same verdict") });
  expect((await run(["replay", id, "--unsafe-no-sandbox"])).code).toBe(2);

  writeFiles(cwd, { "k.pem": (await run(["key"])).out, "e.json": (await run(["show", id, "--attestation"])).out });
  expect((await run(["verify", "e.json", "--key", "k.pem", "--any-subject", "--accept", "rejected"])).code).toBe(0);
  expect(documentsOf(await run(["key", "--all", "--json"]))).toMatchObject([{ current: true }]);
});

test("without --wait, submit prints a receipt, and show --wait the result", async () => {
  const { run, json } = remoteDesk({ p: Buffer.from(PATCH.replace("new", "né"), "latin1") });
  const { code, out, err } = await run(["submit", "--patch", "p"]);
  const [id] = out.split(" ");
  expect([code, err]).toEqual([0, `For the result: veto show --wait ${id}\n`]);
  expect(await json(["show", id, "--wait"])).toMatchObject({
    outcome: "passed",
    task: { patch: { blob: expect.any(String) } },
  });
  expect((await run(["submit", "--patch", "p", "--format", "markdown"])).err).toContain("needs --wait");
});

test("an invalid task in a list queues nothing", async () => {
  const { run } = remoteDesk();
  expect(await run(["submit", "-"], asInput(diffTask({ id: "first" }), diffTask({ priority: "now" })))).toMatchObject({
    code: 2,
    out: "",
  });
  expect(await run(["show", "first"])).toMatchObject({ code: 2, err: expect.stringContaining("404") });
});

test("a timeout reports what has finished and leaves the rest running, until it is cancelled", async () => {
  const { run, json } = remoteDesk();
  const { commands, pids } = heldCommand();
  const slow = checkedRepository().task("good", { id: "slow", commands });
  const quick = diffTask({ id: "quick", review: { pass: false } });
  await run(["submit", "-", "--wait"], asInput(quick));
  const late = await run(["submit", "-", "--timeout", "0.07", "--json"], asInput(slow, quick));
  expect(documentsOf(late).map(({ id, outcome }) => [id, outcome])).toEqual([
    ["slow", undefined],
    ["quick", "rejected"],
  ]);
  expect(late.code).toBe(1);

  await expect.poll(pids).toHaveLength(1);
  expect(await run(["show", "slow"])).toMatchObject({ code: 3, out: "slow  running\n" });
  expect((await run(["show", "slow", "--format", "markdown"])).out).toContain("no result yet");
  expect((await run(["logs", "slow"])).err).toContain("still running");
  expect(await run(["cancel", "slow"])).toMatchObject({ code: 0, out: "slow  cancelled\n" });
  expect(await json(["cancel", "slow", "--no-wait"])).toEqual({ id: "slow", state: "done", outcome: "cancelled" });
  expect(await run(["cancel", "quick"])).toMatchObject({ code: 1, out: "quick  had already ended: rejected\n" });
});

test("a team's token works within its scopes and its tenant's settings, until it is revoked", async () => {
  const { run, json } = remoteDesk({ p: PATCH });
  const settings = ["--allow-repo", "https://example.com/web", "--trust-branch", "release", "--max-backlog", "9"];
  expect((await run(["tenant", "set", "web", ...settings, "--rate-per-minute", "600"])).out).toContain("600 a minute");
  expect(await json(["tenant", "set", "web", "--rate-per-minute", "None", "--trust-branch", ""])).toEqual({
    ...{ name: "web", allowed_repos: ["https://example.com/web"], trusted_branches: [] },
    ...{ max_backlog: 9, max_backlog_mb: 256, rate_per_minute: null, max_slots: null },
  });
  expect((await run(["tenant", "list"])).out).toMatch(/^default\n[\s\S]*^web\n/m);
  expect((await run(["tenant", "set", "Not A Name"])).code).toBe(2);

  expect((await run(["token", "list"])).err).toContain("is the only one");
  const made = await run(["token", "create", "agent", "--tenant", "web", "--scope", "Submit"]);
  const env = { VETO_TOKEN: made.out.trim() };
  const unread = await run(["submit", "--patch", "p", "--id", "own", "--wait"], { env });
  expect(unread).toMatchObject({ code: 2, err: expect.stringMatching(/veto show --wait own\n.*"read"/) });
  expect((await run(["cancel", "own"], { env })).out).toMatch(/^own {2}(had already ended|is being cancelled)\n$/);
  expect((await run(["submit", "--patch", "p", "--review", APPROVAL], { env })).err).toContain('scope "review"');

  const { id } = await json(["token", "list", "--tenant", "web"]);
  expect((await run(["token", "revoke", id])).out).toMatch(/agent +web +submit .* revoked/);
  expect((await run(["submit", "--patch", "p"], { env })).err).toContain("401");
  expect(await json(["token", "create", "ci", "--scope", "read,submit", "review"])).toMatchObject({
    tenant: "default",
    scopes: ["read", "submit", "review"],
  });
  expect((await fleet.client.stats("24h")).window).toBe("24h");
});

test("when the fleet takes only the start of a long list, its receipts are printed and the exit is 2", async () => {
  const { url } = await scriptedServer(
    problem(503, "Redis is down"),
    receipts,
    problem(429, "full", { "retry-after": "3600" }),
  );
  const { run } = fixture({}, { VETO_URL: url, VETO_TOKEN: "t" });
  const result = await run(["submit", "-", "--json", "--retry-for", "60"], asInput(...Array(1001).fill(diffTask())));
  expect([result.code, documentsOf(result).length]).toEqual([2, 1000]);
  expect(result.err).toMatch(/Redis is down.*trying again\nOnly the first 1000 of 1001.*\nveto: full/);
});
