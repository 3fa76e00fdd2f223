import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { veto } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { privateSocket } from "@veto/fleet";
import { Redis } from "ioredis";
import { beforeAll, expect, test, vi } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { createRepository } from "../support/repository.ts";
import { scratchFolder } from "../support/scratch.ts";

const VALUE = `tok-${crypto.randomUUID()}`;
const MARKER = "bootstrap was here";
const INSTALL = `echo "$TOKEN" >&2; printf %s "$TOKEN" | base64; echo "$TOKEN ${MARKER}" > .npmrc; mkdir "dir-$TOKEN"; echo ${MARKER}\n`;

let fleet = null;
beforeAll(async () => {
  fleet = await startFleet();
  return () => fleet.stop();
});

function project() {
  const bootstrap = { run: "sh install.sh", inputs: ["install.sh"], secrets: ["TOKEN"] };
  const policy = { bootstrap, test: { run: "env; cat .npmrc; ls" } };
  const repo = createRepository({ ".veto.yml": JSON.stringify(policy), "install.sh": INSTALL });
  const task = (name, edits) => ({ kind: "commit", repo: repo.path, base: "main", head: repo.branch(name, edits) });
  return { repo: repo.path, task };
}

const reviewed = async (task, client = fleet.client) => client.wait((await client.submit(task))[0].id);

/** The names and contents of all files under a folder. */
function everythingIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const read = (path) => `${path}\n${readFileSync(path, "latin1")}`;
  return entries.map((entry) => (entry.isFile() ? read(join(entry.parentPath, entry.name)) : entry.name)).join("\n");
}

test("a secret that bootstrap prints and writes to a file is in neither the store, Redis, the caches nor any log", async () => {
  const { repo, task } = project();
  const redis = new Redis(privateSocket(fleet.data));
  const monitor = await redis.monitor();
  const sentToRedis = [];
  monitor.on("monitor", (_time, args) => sentToRedis.push(args.join(" ")));

  const set = await veto(["secret", "set", "TOKEN", "--repo", repo], { env: fleet.env, stdin: `${VALUE}\r\n` });
  const passed = await reviewed(task("harmless", { "notes.md": "new\n" }));
  const asked = await reviewed(task("failing", { "install.sh": `${INSTALL}echo "denied: $TOKEN"; false\n` }));
  const failed = await fleet.client.wait((await fleet.client.signOff(asked.id, { why: "I read it" })).id);
  expect([passed, asked, failed].map(({ outcome, reasons }) => [outcome, reasons[0]?.code])).toEqual([
    ["passed", undefined],
    ["inconclusive", "signoff_required"],
    ["rejected", "bootstrap_failed"],
  ]);
  expect(failed.reasons[0].excerpt).toContain("denied: ***");
  monitor.disconnect();
  redis.disconnect();

  const listed = await veto(["secret", "list", "--json"], { env: fleet.env });
  const places = {
    store: everythingIn(join(fleet.data, "store")),
    caches: await vi.waitFor(() => everythingIn(join(fleet.data, "cache"))),
    redis: sentToRedis.join("\n"),
    redisFiles: await vi.waitFor(() => everythingIn(join(fleet.data, "redis"))),
    manifests: JSON.stringify([passed, asked, failed]),
    logs: fleet.output.out + fleet.output.err + set.out + set.err + listed.out,
  };
  // Each search does look where the secret would be.
  expect([places.store, places.caches].map((text) => text.includes(`*** ${MARKER}`))).toEqual([true, true]);
  expect([places.redis, places.logs].map((text) => text.includes(failed.id))).toEqual([true, true]);
  const holders = Object.entries(places).filter(([, text]) => text.includes(VALUE) || text.includes(btoa(VALUE)));
  expect(holders.map(([place]) => place)).toEqual([]);
});

test("only an admin of the tenant, or the operator, manages its secrets, and no other tenant gets them", async () => {
  const { repo, task } = project();
  const clientWith = async (tenant, scopes) => {
    const { token } = await fleet.client.createToken({ name: scopes.join("-"), tenant, scopes });
    return new VetoClient({ url: fleet.url, token });
  };
  const [admin, agent] = [await clientWith("web", ["admin"]), await clientWith("web", ["read", "submit", "policy"])];
  const secret = { repo, name: "TOKEN", value: VALUE };
  for (const refused of [
    () => agent.setSecret(secret),
    () => agent.secrets(),
    () => admin.secrets({ tenant: "default" }),
  ]) {
    await expect(refused()).rejects.toMatchObject({ status: 403 });
  }
  await expect(fleet.client.setSecret({ ...secret, tenant: "typo" })).rejects.toMatchObject({ status: 404 });
  await fleet.client.setSecret({ ...secret, tenant: "web" });
  expect(await admin.secrets({ repo })).toEqual([
    { repo, name: "TOKEN", set_by: "operator", set_at: expect.any(String) },
  ]);
  expect((await reviewed(task("harmless", { "notes.md": "new\n" }))).reasons).toMatchObject([
    { code: "secret_missing" },
  ]);
  await admin.removeSecret({ repo, name: "TOKEN" });
  await expect(admin.removeSecret({ repo, name: "TOKEN" })).rejects.toMatchObject({ status: 404 });
});

test("a submodule must be among the tenant's allowed repositories too", async () => {
  const lib = createRepository({ answer: "42\n" });
  const app = createRepository({ ".veto.yml": "submodules: true\ntest:\n  run: grep -qx 42 lib/answer\n" });
  app.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", lib.path, "lib");
  app.commit({});
  const task = { kind: "commit", repo: app.path, base: "main", head: app.branch("harmless", { "notes.md": "new\n" }) };
  const { token } = await fleet.client.createToken({ name: "agent", tenant: "api", scopes: ["read", "submit"] });
  const agent = new VetoClient({ url: fleet.url, token });
  await fleet.client.setTenant("api", { allowed_repos: [app.path] });
  expect((await reviewed(task, agent)).reasons).toMatchObject([
    { message: expect.stringContaining("tenant's allowed") },
  ]);
  await fleet.client.setTenant("api", { allowed_repos: [app.path, lib.path] });
  expect((await reviewed(task, agent)).outcome).toBe("passed");

  const env = { VETO_DATA: scratchFolder(), VETO_ALLOWED_REPOS: app.path };
  const local = await veto(["review", "--repo", app.path, "--head", "harmless"], { env });
  expect([local.code, local.out]).toEqual([3, expect.stringContaining("outside VETO_ALLOWED_REPOS")]);
});

test("with no fleet, secrets live in this machine's store", async () => {
  const { repo, task } = project();
  const env = { VETO_DATA: scratchFolder() };
  const run = (args, stdin?) => veto(args, { env, cwd: repo, stdin });
  const review = ["review", "--head", task("harmless", { "notes.md": "new\n" }).head];
  expect(await run(review)).toMatchObject({ code: 3, out: expect.stringContaining("secret_missing") });
  expect((await run(["secret", "set", "TOKEN"], Buffer.from(`\uFEFF${VALUE}\r\n`, "utf16le"))).code).toBe(0);
  expect((await run(review)).code).toBe(0);
  expect((await run(["secret", "list"])).out).toMatch(/^TOKEN .* local$/m);
  expect((await run(["secret", "remove", "TOKEN"])).code).toBe(0);
  expect((await run(review)).code).toBe(3);

  for (const [name, stdin, complaint] of [
    ["TOKEN", "\n", "stdin is empty"],
    ["TOKEN", "abc\n", "at least 4 characters"],
    ["TOKEN", "x".repeat(20_000), "over 16 KB"],
    ["TOKEN", Buffer.from([0x80, 0x81, 0x82, 0x83]), "not text"],
    [`TOKEN=${VALUE}`, "", "a variable's name"],
  ]) {
    const { code, err } = await run(["secret", "set", name], stdin);
    expect([code, err.includes(complaint), err.includes(VALUE)]).toEqual([2, true, false]);
  }
});
