import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { veto } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { request } from "../support/cluster.ts";
import { startFleet } from "../support/fleet.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { checkedRepository, diffTask, PLAIN_POLICY } from "../support/tasks.ts";

let fleet: Awaited<ReturnType<typeof startFleet>>;
beforeAll(async () => {
  fleet = await startFleet();
});
afterAll(() => fleet.stop());

async function holder(tenant, name, ...scopes) {
  const { token } = await fleet.client.createToken({ name, tenant, scopes });
  return Object.assign(new VetoClient({ url: fleet.url, token }), { token });
}
const run = (args, token = fleet.token, cwd = undefined) =>
  veto(args, { env: { ...fleet.env, VETO_TOKEN: token }, cwd });

async function trail(client, filter = {}) {
  const entries = [];
  for await (const entry of client.audit(filter)) entries.push(entry);
  return entries;
}

/** A change that edits the policy, which always asks. */
function askingTask() {
  const repo = checkedRepository();
  repo.branch("asks", { ".veto.yml": `${PLAIN_POLICY}test:\n  run: sh ./check.sh\n` });
  return repo.task("asks", { review: undefined, series: "pr" });
}

test("a sign-off is given by another than the submitter, once, can be withdrawn, and is on the trail", async () => {
  await fleet.client.setTenant("signing", { allowed_repos: ["*"] });
  const [agent, twin, lead, second] = await Promise.all(
    ["agent", "agent", "lead", "second"].map((name) => holder("signing", name, "read", "submit", "signoff")),
  );
  const [{ id }] = await agent.submit(askingTask());
  const { signoff } = await agent.wait(id);
  const retried = await lead.wait((await lead.retry(id)).id);
  const refusal = { status: 403, message: expect.stringContaining("agent submitted this review") };
  for (const [client, review] of [
    [agent, id],
    [twin, id],
    [agent, retried.id],
  ]) {
    await expect(client.signOff(review, { why: "Mine" })).rejects.toMatchObject(refusal);
  }
  await expect(lead.withdrawSignoff(id)).rejects.toMatchObject({ status: 409 });

  const passed = await lead.wait((await lead.signOff(id, { why: "Intended" })).id);
  expect(passed).toMatchObject({ outcome: "passed", submitter: "agent" });
  expect(await lead.signOff(id, { why: "Intended" })).toEqual({ id: passed.id, state: "done" });
  await expect(second.signOff(id, { why: "Me too" })).rejects.toThrow("already signed off by lead");

  const withdrawn = await run(["signoff", passed.id, "--withdraw", "--why", "Misread", "--json"], second.token);
  expect([withdrawn.code, JSON.parse(withdrawn.out).signoff]).toEqual([3, signoff]);
  const again = await lead.wait((await lead.signOff(id, { why: "Intended" })).id);
  expect([again.outcome, again.id === passed.id]).toEqual(["passed", false]);

  const details = { items: signoff.needed.map(({ item }) => ({ item })) };
  expect(await trail(agent, { limit: 1 })).toMatchObject([
    { action: "signoff.given", by: "lead" },
    { action: "signoff.withdrawn", by: "second", why: "Misread", review: passed.id, details },
    { action: "signoff.given", by: "lead", why: "Intended", review: id, repo: passed.subject.repo, details },
  ]);
  expect((await run(["audit", "--by", "SECOND"], lead.token)).out).toMatch(
    /WHY\n.*second +signoff.withdrawn .*Misread\n$/,
  );
});

test("changes of settings are on the trail and in its events, for administrators, with no secret", async () => {
  const admin = await holder("settings", "admin", "admin");
  const { next_cursor: after } = await admin.auditEvents();
  const waiting = admin.auditEvents({ after, wait: 60 });
  const key = { repo: "https://example.com/app", name: "NPM_TOKEN" };
  await admin.setSecret({ ...key, value: "never shown" });
  expect((await waiting).events).toMatchObject([{ type: "audit.secret.set", by: "admin", target: "NPM_TOKEN" }]);
  await admin.removeSecret(key);
  const made = await admin.createToken({ name: "reader", scopes: ["read"] });
  expect(await trail(new VetoClient({ url: fleet.url, token: made.token }))).toEqual([]);
  expect((await request(fleet.url, "GET", "/v1/audit/events", made)).status).toBe(403);
  await admin.revokeToken(made.id);
  await fleet.client.setTenant("settings", { max_slots: 2 });

  const entries = await trail(admin);
  expect(entries.map(({ by, action }) => `${by} ${action}`).reverse()).toEqual([
    "operator token.created",
    "admin secret.set",
    "admin secret.removed",
    "admin token.created",
    "admin token.revoked",
    "operator tenant.changed",
  ]);
  expect(JSON.stringify(entries)).not.toMatch(/never shown|veto_/);
  expect(await trail(fleet.client, { tenant: "settings", action: "Secret", repo: `${key.repo}.git` })).toHaveLength(2);
  expect(await trail(admin, { since: entries[1].at, until: entries[1].at })).toEqual([entries[1]]);
  expect(await trail(admin, { until: "2001-01-01" })).toEqual([]);
  await expect(trail(admin, { tenant: "default" })).rejects.toMatchObject({ status: 403 });
  expect(await run(["audit", "--action", "signof"])).toMatchObject({
    code: 2,
    err: expect.stringContaining("signoff.given"),
  });
  expect((await admin.events()).events).toEqual([]);

  const folder = join(fleet.data, "store/tenants/settings/audit");
  const file = readdirSync(folder, { recursive: true }).find((path) => path.includes(entries[2].id));
  writeFileSync(join(folder, file), "{");
  expect((await trail(admin)).slice(1, 4)).toMatchObject([
    entries[1],
    { action: "damaged", at: entries[2].at },
    entries[3],
  ]);
});

test("changes to one tenant at once all survive", async () => {
  const changes = { max_backlog: 7, max_backlog_mb: 8, rate_per_minute: 9, max_slots: 10, trusted_branches: ["next"] };
  await Promise.all(Object.entries(changes).map(([name, value]) => fleet.client.setTenant("raced", { [name]: value })));
  expect((await fleet.client.tenants()).find(({ name }) => name === "raced")).toMatchObject(changes);
});

test("a tenant's minimum is in each manifest, and no task lowers it", async () => {
  const cwd = scratchFolder();
  writeFiles(cwd, {
    "least.yml": "\ufeffpaths:\r\n  forbid: [notes.md]\r\n\r\n",
    "odd.yml": "paths: { allow: [src] }\n",
  });
  const set = (...flags) => run(["tenant", "set", "strict", ...flags], fleet.token, cwd);
  expect(await set("--policy", "odd.yml")).toMatchObject({ code: 2, err: expect.stringContaining("paths.allow") });
  expect((await set("--policy", "least.yml")).out).toContain("notes.md");
  await set("--max-slots", "3");
  const admin = await holder("strict", "admin", "admin");
  const review = async () => admin.wait((await admin.submit(diffTask({ policy: { paths: { forbid: [] } } })))[0].id);
  expect(await review()).toMatchObject({ outcome: "rejected", minimum_policy: { paths: { forbid: ["notes.md"] } } });
  await expect(admin.setTenant("strict", { minimum_policy: null })).rejects.toMatchObject({ status: 403 });
  await set("--no-policy");
  expect((await review()).outcome).toBe("passed");
});

test("a token expires, and so do those that it makes", async ({ onTestFinished }) => {
  const create = (when) => run(["token", "create", "brief", "--scope", "admin", "--json", "--expires", when]);
  for (const when of ["2001-01-01", "soon", "0d", "", "5m"]) expect((await create(when)).code, when).toBe(2);
  expect(JSON.parse((await create("2999/1/31")).out).expires_at).toBe("2999-01-31T23:59:59.999Z");
  const made = JSON.parse((await create("2H")).out);
  const brief = new VetoClient({ url: fleet.url, token: made.token });
  const child = await brief.createToken({ name: "child", scopes: ["read"] });
  expect([child.expires_at, (await brief.me()).expires_at]).toEqual([made.expires_at, made.expires_at]);
  await expect(brief.createToken({ name: "child", scopes: ["read"], expires_at: "2999-01-01" })).rejects.toMatchObject({
    status: 403,
  });

  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(made.expires_at) });
  onTestFinished(() => vi.useRealTimers());
  for (const token of [made, child]) expect((await request(fleet.url, "GET", "/v1/me", token)).status).toBe(401);
  expect((await run(["token", "list"])).out).toMatch(/child .* expired /);
});
