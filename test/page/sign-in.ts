import { describe, expect, test } from "vitest";
import { openPage, signIn, textOf } from "./browser.ts";
import { browser, fleet, team, visit } from "./world.ts";

describe("signing in", () => {
  test("a token that cannot be used is refused with the cause, and a pasted one may have spaces around it", async () => {
    const page = await visit("/", { token: null });
    await signIn(page, "not-a-token");
    await textOf(page.getByRole("alert")).toContain("not accepted");
    await signIn(page, (await team({ scopes: ["submit"] })).token);
    await textOf(page.getByRole("alert")).toMatch(/read.* scope|scope.* read/);
    await signIn(page, "“quoted”");
    await textOf(page.getByRole("alert")).toContain("not accepted");
    await signIn(page, ` ${(await team()).token} `);
    await textOf(page.getByRole("banner")).toContain("kiosk · team-");
  });

  test("a token outlives its tab only when asked to, and signing out ends it in every tab", async () => {
    const { token } = await team();
    const page = await visit("/", { token: null });
    const keptBy = (tab) =>
      tab.evaluate(() => [sessionStorage, localStorage].map((kept) => kept.getItem("veto.token.v1")));
    const newTab = async () => {
      const tab = await page.context().newPage();
      await tab.goto(fleet.url);
      return tab;
    };
    await signIn(page, token);
    await expect.poll(() => keptBy(page)).toEqual([token, null]);
    const away = await newTab();
    await signIn(away, token);
    await away.getByRole("heading", { name: "Overview" }).waitFor();
    await away.goto(`${fleet.url}/healthz`);
    const other = await newTab();
    await other.getByLabel("Stay signed in").check();
    await signIn(other, token);
    await expect.poll(() => keptBy(other)).toEqual([null, token]);

    await other.getByRole("button", { name: "Sign out" }).click();
    await textOf(page.locator("h1")).toBe("Sign in to Veto");
    expect([await keptBy(page), await keptBy(other)]).toEqual([
      [null, null],
      [null, null],
    ]);
    await away.goto(fleet.url);
    await textOf(away.locator("h1")).toBe("Sign in to Veto");
  });

  test("with the browser's storage blocked, signing in and out still works", async () => {
    const blockStorage = () => {
      for (const name of ["localStorage", "sessionStorage"]) {
        Object.defineProperty(window, name, {
          get() {
            throw new DOMException("Access is denied", "SecurityError");
          },
        });
      }
    };
    const page = await visit("/reviews", { token: null, prepare: (page) => page.addInitScript(blockStorage) });
    await signIn(page, (await team()).token);
    await textOf(page.getByRole("main")).toContain("No reviews yet");
    await page.getByRole("button", { name: "Sign out" }).click();
    await textOf(page.locator("h1")).toBe("Sign in to Veto");
  });

  test("the next token sees nothing that the last one loaded", async () => {
    const page = await visit("/reviews/good");
    await textOf(page.locator("h1")).toBe("Add a readme");
    await page.getByRole("button", { name: "Sign out" }).click();
    await signIn(page, (await team()).token);
    await textOf(page.locator("h1")).toBe("There is no such review yet");
  });

  test("a revoked token leads back to the sign-in form", async () => {
    const { token, tokenId } = await team();
    const page = await visit("/reviews", { token });
    await textOf(page.getByRole("main")).toContain("No reviews yet");
    await fleet.client.revokeToken(tokenId);
    await textOf(page.getByRole("alert")).toContain("no longer accepted");
  });

  test("a person follows the forge's link, sees no view of the whole fleet, and ends the session by signing out", async () => {
    const person = { name: "robin", tenant: "default", scopes: ["read", "signoff"], forge: "gitea" };
    let hasSession = false;
    // The forge's tests sign in through a real Gitea.
    async function prepare(page) {
      await page.route("**/auth/forges", (route) =>
        route.fulfill({ json: { forges: [{ name: "gitea", kind: "gitea" }] } }),
      );
      await page.route("**/v1/me", (route) => (hasSession ? route.fulfill({ json: person }) : route.continue()));
      await page.route("**/v1/reviews?*", (route) => route.fulfill({ json: { reviews: [], next_cursor: null } }));
    }
    const page = await openPage(browser, `${fleet.url}/?sign_in_error=denied#/inbox`, { prepare });
    await textOf(page.getByRole("alert")).toBe("The forge did not let you in.");
    const link = page.getByRole("link", { name: "Sign in with gitea" });
    expect(await link.getAttribute("href")).toBe("auth/gitea/start?next=%23%2Finbox");
    hasSession = true;
    await page.reload();
    await textOf(page.getByRole("banner").getByRole("link")).toBe("Inbox\nReviews\nMerge queues\nFlaky tests");
    const ended = page.waitForResponse("**/auth/sign-out");
    await page.getByRole("button", { name: "Sign out" }).click();
    expect((await ended).status()).toBe(204);
    await link.waitFor();
    expect(await page.getByRole("alert").count()).toBe(0);
  });
});
