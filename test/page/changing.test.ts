// What the page does while things change under it. Each test has a tenant of its own, which starts empty.
import { VetoClient } from "@veto/client";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { createRepository } from "../support/repository.ts";
import { card, launchBrowser, openPage, signIn, textOf, titlesOf } from "./browser.ts";
import { patchTask } from "./history.ts";

let browser: Browser;
let fleet: Awaited<ReturnType<typeof startFleet>>;

beforeAll(async () => {
  [browser, fleet] = await Promise.all([launchBrowser(), startFleet()]);
});
afterAll(() => Promise.all([browser?.close(), fleet?.stop()]));

async function team(tenant, { scopes = ["read", "submit"], repos = [] } = {}) {
  await fleet.client.setTenant(tenant, { allowed_repos: repos });
  const { id, token } = await fleet.client.createToken({ name: "kiosk", tenant, scopes });
  return { tokenId: id, token, client: new VetoClient({ url: fleet.url, token }) };
}

async function visit(route, token) {
  const page = await openPage(browser, `${fleet.url}/#${route}`);
  await signIn(page, token);
  return page;
}

test("a token that cannot be used is refused with the cause, and a pasted one may have spaces around it", async () => {
  const page = await visit("/", "not-a-token");
  await textOf(page.getByRole("alert")).toContain("not accepted");
  await signIn(page, (await team("blind", { scopes: ["submit"] })).token);
  await textOf(page.getByRole("alert")).toMatch(/read.* scope|scope.* read/);
  await signIn(page, "“quoted”");
  await textOf(page.getByRole("alert")).toContain("not accepted");
  await signIn(page, ` ${(await team("sighted")).token} `);
  await textOf(page.getByRole("banner")).toContain("kiosk · sighted");
});

test("a token outlives its tab only when asked to, and goes at sign-out", async () => {
  const { token } = await team("memory");
  const page = await visit("/", token);
  const stored = () => page.evaluate(() => [sessionStorage.length, localStorage.length]);
  await expect.poll(stored).toEqual([1, 0]);
  await page.getByRole("button", { name: "Sign out" }).click();
  expect(await stored()).toEqual([0, 0]);

  await page.getByLabel("Stay signed in").check();
  await signIn(page, token);
  await expect.poll(stored).toEqual([0, 1]);
  const other = await page.context().newPage();
  await other.goto(fleet.url);
  await other.getByRole("button", { name: "Sign out" }).click();
  expect(await other.evaluate(() => localStorage.length)).toBe(0);
});

test("a revoked token leads back to the sign-in form", async () => {
  const { token, tokenId } = await team("revoked");
  const page = await visit("/reviews", token);
  await textOf(page.getByRole("main")).toContain("No reviews yet");
  await fleet.client.revokeToken(tokenId);
  await textOf(page.getByRole("alert")).toContain("no longer accepted");
});

test("a new review arrives by itself, on the overview and in the list", async () => {
  const { token, client } = await team("arrivals");
  const page = await visit("/", token);
  await textOf(card(page, "Latest reviews")).toContain("No reviews yet");
  await client.submit([patchTask("First")]);
  await textOf(card(page, "Throughput").getByRole("link")).toBe("Passed 1");

  await page.getByRole("link", { name: "All reviews" }).click();
  await page.getByRole("heading", { name: "Reviews", exact: true }).waitFor();
  await titlesOf(page).toEqual(["First"]);
  await client.submit([patchTask("Second")]);
  await titlesOf(page).toEqual(["Second", "First"]);
});

test("a review in flight turns into its result", async () => {
  const repo = createRepository({ ".veto.yml": "test: { run: sleep 600 }\n" });
  const { token, client } = await team("waiting", { repos: [repo.path] });
  await client.submit([{ id: "slow", kind: "commit", repo: repo.path, head: repo.branch("slow", { a: "a" }) }]);
  const page = await visit("/reviews/slow", token);
  await textOf(page.locator(".banner strong")).toBe("Running");
  await client.cancel("slow");
  await textOf(page.locator(".banner strong")).toBe("Cancelled");
});

test("a long list has pages, which together hold every review once", async () => {
  const { token, client } = await team("busy");
  const titles = Array.from({ length: 60 }, (_, index) => `Change ${index}`);
  const receipts = await client.submit(titles.map((title) => patchTask(title)));
  await Promise.all(receipts.map(({ id }) => client.wait(id)));
  const page = await visit("/reviews", token);
  await titlesOf(page).toHaveLength(50);
  const newer = await page.locator("a.subject").allTextContents();
  await page.getByRole("link", { name: "Older" }).click();
  await titlesOf(page).toHaveLength(10);
  expect([...newer, ...(await page.locator("a.subject").allTextContents())].sort()).toEqual(titles.sort());
});

test("in an outage the last data stays under a warning, and the page recovers by itself", async () => {
  const { token, client } = await team("outage");
  await client.submit([patchTask("Before")]);
  const page = await visit("/reviews", token);
  await titlesOf(page).toEqual(["Before"]);
  await page.context().setOffline(true);
  await textOf(page.getByRole("alert")).toMatch(/out of date.*does not answer/);
  await titlesOf(page).toEqual(["Before"]);

  await client.submit([patchTask("During")]);
  await page.context().setOffline(false);
  await titlesOf(page).toEqual(["During", "Before"]);
  expect(await page.getByRole("alert").count()).toBe(0);
});
