// Signing in through a real Gitea, in a real browser.
import { join } from "node:path";
import { VetoClient } from "@veto/client";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { PASSWORD } from "../../scripts/demo/gitea.mjs";
import { eventually, giteaForFile } from "../forge/gitea.ts";
import { FILES, POLICY } from "../forge/shop.ts";
import { launchBrowser } from "../page/browser.ts";
import { OPERATOR_TOKEN, startService } from "../support/fleet.ts";
import { diffTask } from "../support/tasks.ts";

const world = giteaForFile();
let [up, client, browser, shop, vault] = [];

/** A private repository with a pull request that needs a sign-off. */
async function askingRepository(name) {
  const repo = await world.repository(name, { files: { ...FILES, CODEOWNERS: "* @lead\n" } });
  await client.forges.watch("gitea", repo.fullName);
  const pull = await repo.propose(world.users.author, "rules", { ".veto.yml": `${POLICY}env: { NAME: ${name} }\n` });
  const isAsking = async () => (await repo.textOf(pull)).includes("/veto signoff");
  await vi.waitUntil(isAsking, { interval: 300, timeout: 170_000 });
  return { ...repo, pull, review: await client.wait(await repo.reviewOf(pull)) };
}

beforeAll(async () => {
  const env = {
    VETO_DATA: join(world.folder, "data"),
    VETO_TOKEN: OPERATOR_TOKEN,
    VETO_DRAIN_S: "1",
    VETO_FORGE_POLL_S: "3600",
  };
  [up, browser] = await Promise.all([startService(["up", "--workers", "2"], { env }), launchBrowser()]);
  client = new VetoClient({ url: up.url, token: OPERATOR_TOKEN });
  const application = { name: "Veto", redirect_uris: [`${up.url}/auth/gitea/callback`], confidential_client: true };
  const { client_id, client_secret } = await world.gitea.owner.api("POST", "/user/applications/oauth2", application);
  await client.forges.add("gitea", {
    kind: "gitea",
    url: world.gitea.url,
    token: world.users.veto.token,
    fetch_token: world.readToken,
    oauth_client_id: client_id,
    oauth_secret: client_secret,
  });
  [shop, vault] = await Promise.all(["shop", "vault"].map(askingRepository));
  await vault.api("DELETE", "/collaborators/lead");
});
afterAll(() => Promise.all([up?.stop(), browser?.close()]));

/** Follows the link of the pull request's status, and comes back to that review. */
async function signInAs(login) {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const { target_url: link } = await shop.status(shop.pull.head);
  await page.goto(link);
  await page.getByRole("link", { name: "Sign in with gitea" }).click();
  await page.locator("#user_name").fill(login);
  await page.locator("#password").fill(PASSWORD);
  await page.locator("#password").press("Enter");
  await page.locator("#authorize-app").click();
  await page.waitForURL(link);
  const { value, httpOnly } = (await context.cookies()).find(({ name }) => name === "veto_session");
  expect(httpOnly).toBe(true);
  const call = async (method, path, body = undefined, headers = { "x-veto-page": "1" }) => {
    const response = await fetch(up.url + path, {
      method,
      headers: { cookie: `veto_session=${value}`, ...headers },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, json: text.startsWith("{") ? JSON.parse(text) : undefined };
  };
  return { page, call };
}

test("an owner signs in, sees one of two private repositories, signs off, and can withdraw", async () => {
  const { page, call } = await signInAs("lead");
  const get = async (path) => (await call("GET", `/v1/${path}`)).json;
  const [own, other] = [shop.review, vault.review];
  expect(await get("me")).toMatchObject({ name: "lead", forge: "gitea", scopes: ["read", "signoff"] });
  // Another's review in the same series, and one with no repository, are not shown either.
  await client.submit(diffTask({ id: "loose", series: own.task.series }));
  await client.wait("loose");
  await client.addFlakyTest({ repo: vault.address, name: "hidden" });
  for (const path of ["reviews", "reviews?needs_signoff=true"]) {
    expect(new Set((await get(path)).reviews.map(({ repo }) => repo))).toEqual(new Set([shop.address]));
  }
  expect((await get(`series/${encodeURIComponent(own.task.series)}`)).attempts.map(({ id }) => id)).not.toContain(
    "loose",
  );
  expect([await get("repositories"), await get("flaky"), await get("audit")]).toMatchObject([
    { repositories: [shop.address] },
    { tests: [] },
    { entries: [] },
  ]);
  const partsOf = ({ id, artifacts, task }) => [
    ...["", "/log", "/attestation", "/sequel"].map((part) => `reviews/${id}${part}`),
    ...[artifacts.diff, artifacts.test_log].map((digest) => `blobs/${digest}?review=${id}`),
    `series/${encodeURIComponent(task.series)}`,
  ];
  for (const path of partsOf(own)) expect((await call("GET", `/v1/${path}`)).status, path).toBe(200);
  const hidden = [
    ...partsOf(other),
    ...["", `?review=${own.id}`].map((query) => `blobs/${other.artifacts.diff}${query}`),
    ...["reviews/loose", "stats", "workers", "events", "audit/events", "tokens", "secrets", "forges"],
  ];
  for (const path of hidden) expect((await call("GET", `/v1/${path}`)).status, path).toBe(404);
  for (const path of [`${other.id}/signoff`, `${other.id}/withdrawal`, `${own.id}/retry`]) {
    expect((await call("POST", `/v1/reviews/${path}`, { why: "No" })).status, path).toBe(404);
  }
  expect((await call("POST", `/v1/reviews/${own.id}/signoff`, { why: "From another site" }, {})).status).toBe(403);

  await page
    .getByLabel(/This change is intended/)
    .first()
    .check();
  await page.getByLabel("Why it is intended").fill("The tests need it");
  await page.getByRole("button", { name: /^Sign off \d/ }).click();
  await eventually(() => shop.stateOf(shop.pull)).toBe("success");
  const passed = await client.wait(await shop.reviewOf(shop.pull));
  expect(passed.signoff.given).toMatchObject([{ by: "lead", why: "The tests need it" }]);

  expect((await call("POST", `/v1/reviews/${passed.id}/withdrawal`, {})).status).toBe(202);
  await eventually(() => shop.stateOf(shop.pull)).toBe("pending");
  expect((await get("audit")).entries).toMatchObject([
    { action: "signoff.withdrawn", by: "lead" },
    { action: "signoff.given", by: "lead", pull: shop.pull.number },
  ]);
  expect((await call("POST", "/auth/sign-out")).status).toBe(204);
  expect((await call("GET", "/v1/me")).status).toBe(401);
});

test("a writer who owns nothing is told who could sign off, and the session expires", async () => {
  const { call } = await signInAs("writer");
  expect(await call("POST", `/v1/reviews/${shop.review.id}/signoff`, { why: "Fine by me" })).toMatchObject({
    status: 403,
    json: { detail: expect.stringContaining("lead") },
  });
  expect((await client.list({ needs_signoff: true })).reviews).not.toEqual([]);
  expect((await call("GET", "/v1/reviews?needs_signoff=true")).json.reviews).toEqual([]);
  const { expires_at } = (await call("GET", "/v1/me")).json;
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(expires_at) });
  onTestFinished(() => vi.useRealTimers());
  expect((await call("GET", "/v1/me")).status).toBe(401);
});

test("an answer that this browser did not ask for starts no session, and leads only to the page", async () => {
  const visit = (path, cookie = "") => fetch(up.url + path, { redirect: "manual", headers: { cookie } });
  const started = await visit("/auth/gitea/start?next=//elsewhere.invalid");
  const [attempt] = started.headers.get("set-cookie").split(";");
  const state = new URL(started.headers.get("location")).searchParams.get("state");
  for (const [query, cookie, problem] of [
    [`code=a&state=${state}`, "", "expired"],
    ["code=a&state=other", attempt, "failed"],
    [`code=made-up&state=${state}`, attempt, "failed"],
    [`error=access_denied&state=${state}`, attempt, "denied"],
  ]) {
    const { headers } = await visit(`/auth/gitea/callback?${query}`, cookie);
    expect(headers.get("location")).toBe(`${up.url}/?sign_in_error=${problem}`);
    expect(headers.get("set-cookie")).not.toContain("veto_session");
  }
  expect((await visit("/v1/me", attempt.replace("veto_sign_in", "veto_session"))).status).toBe(401);
});
