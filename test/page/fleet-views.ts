import { describe, expect, test } from "vitest";
import { card, tabTo, textOf } from "./browser.ts";
import { MARKUP } from "./history.ts";
import { QUEUES } from "./samples.ts";
import { REPO } from "./seeder.ts";
import { team, visit } from "./world.ts";

describe("the fleet's views", () => {
  test("a merge queue lists its pull requests in order, and the keyboard leads to their reviews", async () => {
    const page = await visit("/");
    await tabTo(page, page.getByRole("link", { name: "Merge queues" }));
    await page.keyboard.press("Enter");
    await textOf(page.getByRole("main")).toContain("No pull request is waiting to merge");
    await page.route("**/v1/queues", (route) => route.fulfill({ json: QUEUES }));
    await textOf(card(page, "shop/billing into main").locator("li > :is(.badge, b)")).toBe(
      "Landing\n#12\nPassed\n#15\nFailed\n#16\nTesting\n#18\nWaiting\n#21",
    );
    await textOf(page.locator(".notice")).toMatch(/^Nothing lands in shop\/billing\. lead froze it .+: Release day$/);
    const pull = page.getByRole("link", { name: "#15", exact: true });
    expect(await pull.getAttribute("href")).toBe("https://git.example/shop/billing/pulls/15");
    await tabTo(page, page.getByRole("link", { name: "Review of #12" }));
    await page.keyboard.press("Enter");
    await textOf(page.locator("h1:focus")).toBe("Add a readme");
  });

  test("flaky tests are listed by repository, and searched and removed by keyboard", async () => {
    const { token, store } = await team({ scopes: ["read", "policy"] });
    await store.flaky.saw(REPO, "cart > times out", new Date().toISOString());
    await store.flaky.add({ repo: "https://git.example/shop/search.git", name: MARKUP }, "lead");
    const page = await visit("/flaky", { token });
    await textOf(card(page, "shop/billing")).toContain("cart > times outlast flaked just now · expires");
    await textOf(card(page, "shop/search")).toContain(`${MARKUP}added by lead`);
    await page.keyboard.press("Tab");
    await page.keyboard.type("OUT billing");
    await textOf(page.getByRole("status")).toBe("1 test");
    await page.reload();
    await textOf(page.getByRole("status")).toBe("1 test");
    expect(new URL(page.url()).hash).toBe("#/flaky?q=OUT+billing");
    await tabTo(page, page.getByRole("button", { name: "Remove cart > times out" }));
    await page.keyboard.press("Enter");
    await textOf(page.getByRole("status")).toBe("0 tests");
    expect((await store.flaky.list()).map(({ name }) => name)).toEqual([MARKUP]);
  });

  test("a double click removes one flaky test, although the next has moved under the pointer", async () => {
    const { token, store } = await team({ scopes: ["read", "policy"] });
    for (const name of ["a", "b", "c"]) await store.flaky.add({ repo: REPO, name }, "lead");
    const page = await visit("/flaky", { token });
    const removals = [];
    page.on("request", (request) => request.method() === "DELETE" && removals.push(request.url()));
    await page.getByRole("button", { name: "Remove" }).first().click();
    await textOf(page.getByRole("status")).toBe("2 tests");
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.getByLabel("Search").fill("shop");
    await page.waitForURL(/q=shop/);
    expect(removals).toHaveLength(1);
  });

  test("with no worker alive, the workers' view says what to run", async () => {
    const prepare = (page) => page.route("**/v1/workers", (route) => route.fulfill({ json: { workers: [] } }));
    await textOf((await visit("/workers", { prepare })).getByRole("main")).toMatch(/No worker is alive.*veto worker/);
  });
});
