import { describe, expect, test } from "vitest";
import { card, expectInSight, PHONE, tabTo, textOf, titlesOf } from "./browser.ts";
import { MARKUP, patchTask } from "./history.ts";
import { range } from "./samples.ts";
import { REJECTED } from "./seeder.ts";
import { fleet, go, history, team, visit } from "./world.ts";

describe("the list", () => {
  test("its filters live in the address, through a reload and the back button", async () => {
    const page = await visit("/reviews");
    await titlesOf(page).toEqual(history.titles);
    await page.getByLabel("Whose fault").selectOption("change");
    await titlesOf(page).toEqual([MARKUP, "Round the totals"]);
    await page.getByLabel("Search").pressSequentially("round the");
    await titlesOf(page).toEqual(["Round the totals"]);
    await expect.poll(() => new URL(page.url()).hash).toBe("#/reviews?owner=change&q=round+the");

    await page.reload();
    await titlesOf(page).toEqual(["Round the totals"]);
    expect(await page.getByLabel("Search").inputValue()).toBe("round the");
    await page.goBack();
    await titlesOf(page).toEqual(history.titles);
    await expect.poll(() => page.getByLabel("Search").inputValue()).toBe("");
  });

  test("a link that was typed by hand works, or says what is wrong with it", async () => {
    const page = await visit("/reviews?outcome=Inconclusive&kind=&utm_source=chat");
    await titlesOf(page).toEqual(["Not pushed"]);
    for (const [route, answer] of [
      ["/reviews?outcome=splendid", /Could not load this.*outcome/],
      ["/reviews?q=nothing+like+it", /No reviews match/],
      ["/reviews/unknown", /no such review/],
      ["/reviews/%E0%A4%A", /no such page/],
    ]) {
      await go(page, route);
      await textOf(page.getByRole("main")).toMatch(answer);
    }
  });

  test("filters by repository, label and day combine with the others, and words match in any order", async () => {
    const { token, seed } = await team();
    const review = (
      title,
      { repo = "billing", labels = { team: "red", urgent: "yes" }, at = "2026-03-10T12:00:00.000Z", ...more } = {},
    ) => ({
      title,
      task: { repo: `https://git.example/shop/${repo}.git`, labels },
      run: { accepted_at: at },
      ...REJECTED,
      ...more,
    });
    await seed(
      review("Fix the login form"),
      review("Other repository", { repo: "search" }),
      review("Other team", { labels: { team: "blue", urgent: "yes" } }),
      review("Not urgent", { labels: { team: "red" } }),
      // The browser is in Berlin, where these are the 9th and the 11th.
      review("Too early", { at: "2026-03-09T22:30:00.000Z" }),
      review("Too late", { at: "2026-03-10T23:30:00.000Z" }),
      review("Passed", { outcome: "passed", reasons: [] }),
      review("Other words", { at: "2026-03-09T23:30:00.000Z" }),
    );
    const page = await visit("/reviews", { token });
    const addLabel = (text) =>
      page
        .getByLabel("Label")
        .fill(text)
        .then(() => page.keyboard.press("Enter"));
    const steps = [
      () => page.getByLabel("Repository").selectOption({ label: "shop/billing" }),
      () => addLabel("team=red"),
      () => addLabel("urgent"),
      () => page.getByLabel("Submitted from").fill("2026-03-10"),
      () => page.getByLabel("Submitted until").fill("2026-03-10"),
      () => page.getByRole("link", { name: "tests_failed" }).first().click(),
      () => page.getByLabel("Search").fill("LOGIN fix"),
    ];
    await titlesOf(page).toHaveLength(8);
    for (const [index, step] of steps.entries()) {
      await step();
      await titlesOf(page).toHaveLength(7 - index);
    }
    await page.reload();
    await titlesOf(page).toEqual(["Fix the login form"]);
    expect(await page.getByLabel("Submitted from").inputValue()).toBe("2026-03-10");
    await page.getByLabel("Search").fill("");
    await titlesOf(page).toHaveLength(2);
    await page.getByRole("link", { name: "label: team=red" }).click();
    await titlesOf(page).toContain("Other team");
    await titlesOf(page).not.toContain("Not urgent");
  });

  test("its pages hold every review once, and Back returns to the same place in one", async () => {
    const { token, seed } = await team();
    const titles = range(60).map((n) => `Change ${n}`);
    await seed(...titles.map((title) => ({ title })));
    const page = await visit("/reviews", { token });
    const top = () => page.evaluate(() => scrollY);
    await titlesOf(page).toEqual(titles.slice(10).reverse());
    const row = page.getByRole("link", { name: "Change 25" });
    await row.scrollIntoViewIfNeeded();
    const left = await top();
    expect(left).toBeGreaterThan(900);
    await row.click();
    await textOf(page.locator("h1")).toBe("Change 25");
    expect(await top()).toBe(0);
    await page.goBack();
    await expect.poll(top).toBe(left);
    await page.reload();
    await expect.poll(top).toBe(left);

    await page.getByRole("link", { name: "Older" }).press("Enter");
    await titlesOf(page).toEqual(titles.slice(0, 10).reverse());
    expect(await top()).toBe(0);
    await page.locator(".results:focus").waitFor();
    await page.keyboard.press("Tab");
    await textOf(page.locator(":focus")).toBe("Change 10");
  });

  test("at 320 pixels the filters are folded away; the menu has each repository once, and a label says when it is not applied", async () => {
    const { token, seed } = await team();
    const of = (repo) => ({ task: { repo: `https://git.example/shop/${repo}` } });
    await seed(of("quiet.git"), ...range(260).map((n) => of(n % 2 ? "busy" : "busy.git")));
    const page = await visit("/reviews?outcome=passed", { token, ...PHONE });
    await expectInSight(page.locator("a.subject").first());
    await page.getByRole("button", { name: "Filters (1)" }).click();
    await textOf(page.getByLabel("Repository").locator("option")).toBe("Any\nshop/busy\nshop/quiet");
    await page.getByLabel("Label").fill("team=red");
    await textOf(page.locator(".filters [role=status]")).toBe("Not applied yet. Apply");
    await page.getByRole("button", { name: "Apply" }).click();
    await textOf(page.getByRole("main")).toMatch(/label: team=red.*No reviews match/);
    await textOf(page.locator(".filters")).not.toContain("Not applied");
  });

  test("a new review arrives by itself, on the overview and in the list", async () => {
    const { token, client } = await team();
    const page = await visit("/", { token });
    await textOf(card(page, "Latest reviews")).toContain("No reviews yet");
    await client.submit([patchTask("First")]);
    await textOf(card(page, "Throughput").getByRole("link")).toBe("Passed 1");

    await page.getByRole("link", { name: "All reviews" }).click();
    await page.getByRole("heading", { name: "Reviews", exact: true }).waitFor();
    await titlesOf(page).toEqual(["First"]);
    await client.submit([patchTask("Second")]);
    await titlesOf(page).toEqual(["Second", "First"]);
  });

  test("a review is reached from the sign-in form with the keyboard alone", async () => {
    const page = await visit("/reviews", { token: null });
    await page.locator("input:focus").waitFor();
    await page.keyboard.type(`${fleet.token}\n`);
    await tabTo(page, page.getByLabel("Search"));
    await page.keyboard.type("totals");
    await titlesOf(page).toEqual(["Round the totals"]);
    await tabTo(page, page.locator("a.subject"));
    await page.keyboard.press("Enter");
    await textOf(page.locator("h1:focus")).toBe("Round the totals");
  });
});
