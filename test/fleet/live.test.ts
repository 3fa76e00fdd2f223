import { renameSync } from "node:fs";
import { fixture } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { request } from "../support/cluster.ts";
import { startFleet } from "../support/fleet.ts";
import { createRepository } from "../support/repository.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";

const PATIENT = { timeout: 60_000 };
let fleet: Awaited<ReturnType<typeof startFleet>>;

beforeAll(async () => {
  fleet = await startFleet({ env: { VETO_BACKOFF_S: "600" } });
});
afterAll(() => fleet.stop());

const get = async (path) => (await request(fleet.url, "GET", path, { token: fleet.token })).json;
const clientOf = async (tenant, ...scopes) =>
  new VetoClient({ url: fleet.url, token: (await fleet.client.createToken({ name: "one", tenant, scopes })).token });

test("a running review shows what it is doing, on which worker, and its growing log", async () => {
  const held = heldCommand();
  onTestFinished(held.release);
  const commands = { test: `echo bégins; ${held.commands.test}; echo ends` };
  await fleet.client.submit(checkedRepository().task("good", { id: "held", commands, labels: { title: "Add notes" } }));
  const { start, run } = fixture({}, fleet.env);
  const following = start(["logs", "held", "--follow"]);
  await expect.poll(() => following.output.out, PATIENT).toBe("[veto: test on the change]\nbégins\n");

  const status = await get("/v1/reviews/held?summary=true");
  expect(status).toMatchObject({ state: "running", title: "Add notes", stage: "tests", step: "test", attempt: 1 });
  expect(status.summary).toMatchObject({ kind: "commit", head: "good" });
  expect((await run(["show", "held"])).err).toBe(`running test, worker ${status.worker}: Add notes\n`);
  const waiting = start(["show", "held", "--wait"], { tty: true });
  await expect.poll(() => waiting.output.err, PATIENT).toContain("running test, worker");
  await expect
    .poll(() => fleet.client.workers(), PATIENT)
    .toMatchObject([
      { name: status.worker, slots: 2, busy: 1, reviews: ["held"], progress: [{ id: "held", step: "test" }] },
    ]);
  expect(await (await clientOf("blue", "read")).workers()).toMatchObject([{ busy: 1, reviews: [], progress: [] }]);

  held.release();
  const { code, out, err } = await following.finished;
  expect([code, out, err]).toEqual([
    0,
    expect.stringMatching(/bégins\n(.*\n)?ends\n$/),
    expect.stringContaining("Done: approved"),
  ]);
  expect((await waiting.finished).code).toBe(0);
  expect(Object.keys(await get("/v1/reviews/held"))).toEqual(["id", "state", "manifest"]);
  expect((await run(["logs", "held", "--follow"])).out).toMatch(/^bégins\n/);
});

test("a secret is masked in the live log, even if it is printed in two parts", async () => {
  const held = heldCommand();
  onTestFinished(held.release);
  const run = `printf 'token '; printf %s "$TOKEN" | head -c 9; { ${held.commands.test}; } 2>/dev/null; echo "$TOKEN" | tail -c +10`;
  const policy = { bootstrap: { run, inputs: ["lock"], secrets: ["TOKEN"] }, test: { run: "true" } };
  const repo = createRepository({ ".veto.yml": JSON.stringify(policy), lock: "1\n" });
  const user = fixture({}, fleet.env);
  await user.run(["secret", "set", "TOKEN", "--repo", repo.path], { stdin: "tok-0123456789abcdef" });
  await fleet.client.submit({
    id: "secret",
    kind: "commit",
    repo: repo.path,
    head: repo.branch("notes", { notes: "\n" }),
  });
  const following = user.start(["logs", "secret", "--follow"]);
  await expect.poll(() => following.output.out + held.pids().length, PATIENT).toMatch(/bootstrap[\s\S]*1$/);
  held.release();
  const { out } = await following.finished;
  expect(out).toContain("***");
  expect(out).not.toMatch(/tok-0|9abcdef/);
});

test("a review that waits for another attempt says why the last one failed", async () => {
  const repo = checkedRepository();
  renameSync(repo.path, `${repo.path}-moved`);
  await fleet.client.submit(repo.task("good", { id: "faulty" }));
  await expect
    .poll(() => fleet.client.get("faulty"), PATIENT)
    .toEqual({
      id: "faulty",
      state: "queued",
      attempt: 1,
      last_fault: expect.objectContaining({ code: "repo_unreachable" }),
    });
  await expect(fleet.client.retry("faulty")).rejects.toMatchObject({ status: 409 });
  const waiting = fixture({}, fleet.env).start(["show", "faulty", "--wait"]);
  await expect.poll(() => waiting.output.err, PATIENT).toContain("An attempt did not finish (repo_unreachable)");
  await fleet.client.cancel("faulty");
  expect((await waiting.finished).code).toBe(3);
});

test("a retry judges the same head against the base as it is now, and needs the scopes that its task needs", async () => {
  const repo = checkedRepository();
  await fleet.client.submit(repo.task("bad", { id: "once", series: "pr-2" }));
  const first = await fleet.client.wait("once");
  expect(String(await fleet.client.blob(first.artifacts.diff))).toContain("+broken\n");
  repo.git("branch", "-f", "bad", "good");
  const tip = repo.commit({ later: "\n" });
  await expect((await clientOf("default", "submit")).retry("once")).rejects.toMatchObject({ status: 403 });
  expect(await fleet.client.wait((await fleet.client.retry("once")).id)).toMatchObject({
    outcome: "rejected",
    subject: { head: first.subject.head, base: tip },
    series: { name: "pr-2", attempt: 2 },
  });
});

test("filters by label, time and words combine", async () => {
  const client = await clientOf("lists", "read", "submit");
  const submit = async (id, labels) => client.wait((await client.submit(diffTask({ id, labels })))[0].id);
  const first = await submit("a", { title: "Round parcels down", team: "shop", bot: "yes" });
  const second = await submit("b", { title: "Parcels: round up", team: "shop" });
  const ids = async (filter) => (await client.list(filter)).reviews.map(({ id }) => id);
  expect(await ids({ q: " parcels  ROUND " })).toEqual(["b", "a"]);
  expect(await ids({ q: "parcels shop down" })).toEqual(["a"]);
  expect(await ids({ label: ["team=shop", "bot"] })).toEqual(["a"]);
  expect(await ids({ label: "team=shop", since: second.run.accepted_at })).toEqual(["b"]);
  expect(await ids({ q: "round", since: "2020/1/1", until: first.run.accepted_at })).toEqual(["a"]);
  expect(await ids({ until: second.run.accepted_at.slice(0, 10) })).toEqual(["b", "a"]);
  await submit("c", { title: 'Say "ÉTÉ" in C:\\dir' });
  expect(await ids({ q: '"été" c:\\dir SAY' })).toEqual(["c"]);
  await expect(ids({ since: "01/02/2020" })).rejects.toThrow("YYYY-MM-DD");
});
