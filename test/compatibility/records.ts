// The kinds of record that the second release added: written through the API, and read back with this release.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { signoffsHeld } from "@veto/core";
import { Connections, Endpoints, gitCredentialsFor } from "@veto/forge";
import { loadCipher, openStore } from "@veto/store";
import { expect } from "vitest";
import { createRepository } from "../support/repository.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { diffTask, PLAIN_POLICY } from "../support/tasks.ts";

const ADDRESS = "https://git.example.com/web/shop.git";
/** Enough for a series' early records to lose their envelopes. */
const ATTEMPTS = 35;

export function keyFiles() {
  const folder = scratchFolder();
  writeFiles(folder, { "secrets.key": "the secrets key of the snapshots".repeat(2), "forge.key": "f".repeat(44) });
  return { VETO_SECRETS_KEY: join(folder, "secrets.key"), VETO_FORGE_KEY: join(folder, "forge.key") };
}

/** Answers what connecting a Gitea and watching a repository ask. */
async function smallForge() {
  const server = createServer((request, response) => {
    const path = request.url.split("?")[0];
    const repository = {
      full_name: "web/shop",
      clone_url: ADDRESS,
      default_branch: "main",
      private: true,
      allow_merge_commits: true,
      allow_squash_merge: true,
      default_merge_style: "merge",
    };
    const answers = { "/api/v1/user": { login: "veto" }, "/api/v1/repos/web/shop": repository };
    const hooks = request.method === "GET" ? [] : { id: 1 };
    const answer = path.endsWith("/hooks") ? hooks : answers[path];
    response.writeHead(answer ? 200 : 404, { "content-type": "application/json", "x-total-count": "0" });
    response.end(JSON.stringify(answer ?? { message: "not found" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

export async function addRecords({ client }) {
  const plain = "VETO_TEST_CLI" in process.env ? "version: 2\nstrength: { mutants: 0, canary: false }\n" : PLAIN_POLICY;
  const repo = createRepository({ ".veto.yml": `${plain}test: { run: "true" }\n` });
  const head = repo.branch("loosen", { ".veto.yml": `${plain}test: { run: ":" }\n` });
  await client.submit({ kind: "commit", id: "asks", repo: repo.path, base: "main", head, series: "asking" });
  await client.wait("asks");
  const signedOff = await client.wait((await client.signOff("asks", { why: "Intended" })).id);

  for (let n = 1; n <= ATTEMPTS; n += 1) {
    await client.submit(diffTask({ id: `long-${n}`, series: "long", review: { pass: true, score: n / 100 } }));
  }
  await client.wait(`long-${ATTEMPTS}`);
  await client.setSecret({ repo: ADDRESS, name: "NPM_TOKEN", value: "a stored secret" });
  await client.addFlakyTest({ repo: ADDRESS, name: "net > reconnects", until: "2999-01-01" });
  const signer = await client.createToken({ name: "lead", scopes: ["read", "signoff"] });
  const revoked = await client.createToken({ name: "gone", scopes: ["read"] });
  await client.revokeToken(revoked.id);
  const webhook = await client.webhooks.add({ url: "https://hooks.example.com/veto" });
  const forge = await smallForge();
  await client.forges.add("work", { kind: "gitea", url: forge.url, token: "may-write", fetch_token: "may-read" });
  await client.forges.watch("work", "web/shop").finally(forge.close);
  return { signedOff, signer: signer.token, revoked: revoked.token, webhookSecret: webhook.secret };
}

export async function expectRecords({ signedOff, signer, revoked, webhookSecret }, { client, env, request }) {
  const store = await openStore(env.VETO_STORE, env);
  const tenant = store.tenant("default");
  expect(await client.wait(signedOff.id)).toEqual(signedOff);
  expect(await signoffsHeld(await client.wait("asks"), tenant.signoffs)).toMatchObject([
    { by: "operator", why: "Intended" },
  ]);
  await client.withdrawSignoff(signedOff.id);
  expect(await signoffsHeld(signedOff, tenant.signoffs)).toEqual([]);

  await client.submit(diffTask({ id: "long-next", series: "long", review: { pass: true, score: 1 } }));
  expect((await client.wait("long-next")).series).toMatchObject({
    attempt: ATTEMPTS + 1,
    score_history: { length: ATTEMPTS + 1 },
  });
  expect((await client.series("long")).attempts).toHaveLength(ATTEMPTS + 1);
  expect((await client.events()).events.map(({ id }) => id)).toContain("long-1");

  expect(await tenant.secrets.read(ADDRESS, ["NPM_TOKEN"])).toMatchObject([{ value: "a stored secret" }]);
  expect(await client.flakyTests(ADDRESS)).toMatchObject([{ name: "net > reconnects", added_by: "operator" }]);
  expect((await request("GET", "/v1/me", { token: signer })).json.scopes).toEqual(["read", "signoff"]);
  expect((await request("GET", "/v1/me", { token: revoked })).status).toBe(401);

  const access = { store: () => store, env };
  const [connections, endpoints] = [new Connections(access), new Endpoints(access)];
  const [[connection], [endpoint]] = [await connections.all(), await endpoints.all()];
  expect(await client.forges.list()).toMatchObject([{ name: "work", account: "veto", repositories: ["web/shop"] }]);
  expect((await connections.credentialsOf(connection)).credential).toEqual({ token: "may-write" });
  expect(await endpoints.secretOf(endpoint)).toBe(webhookSecret);
  const asWorker = { ...access, env: { ...env, VETO_FORGE_KEY: undefined } };
  expect(await gitCredentialsFor(asWorker, { tenant: "default", address: ADDRESS })).toMatchObject({
    VETO_FETCH_TOKEN: "may-read",
  });
  const workersKey = await loadCipher(asWorker.env);
  expect([connection, endpoint].map(({ encrypted }) => workersKey.hasEncrypted(encrypted))).toEqual([false, false]);
}
