// These tests share one fleet, and change nothing in it.
import { verifyEnvelope } from "@veto/attest";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { card, downloadedBy, launchBrowser, openPage, signIn, textOf, titlesOf } from "./browser.ts";
import { fillHistory, LONG_LOG_LINES, MARKUP, VETOED_ID } from "./history.ts";

let browser: Browser;
let fleet: Awaited<ReturnType<typeof startFleet>>;
let history: Awaited<ReturnType<typeof fillHistory>>;

beforeAll(async () => {
  [browser, fleet] = await Promise.all([launchBrowser(), startFleet()]);
  history = await fillHistory(fleet.client, fleet.data);
});
afterAll(() => Promise.all([browser?.close(), fleet?.stop()]));

async function visit(route, options?) {
  const page = await openPage(browser, `${fleet.url}/#${route}`, options);
  await signIn(page, fleet.token);
  return page;
}
const reviewRoute = (id) => `/reviews/${encodeURIComponent(id)}`;

describe("the overview", () => {
  test("tells the changes' faults from the environment's, and links to the reviews behind them", async () => {
    const page = await visit("/");
    await textOf(page.locator(".tile strong")).toBe("9\n0\n5\n1");
    await textOf(card(page, "Whose fault").getByRole("link")).toBe("Change 2\nReviewer 3\nRepository 0\nEnvironment 1");
    await textOf(card(page, "Top reasons").getByRole("link")).toBe("review_rejected\ntests_failed\ncommit_missing");
    await page.getByRole("link", { name: "Environment faults" }).click();
    await titlesOf(page).toEqual(["Not pushed"]);
  });

  test("a chart can be read by pointer and by keyboard, in the window that the address names", async () => {
    const page = await visit("/?window=24h");
    const chart = page.getByRole("slider", { name: "Reviews by outcome" });
    const rejectedAfter = async (key) => {
      await chart.press(key);
      return Number(/Rejected (\d+)/.exec(await chart.getAttribute("aria-valuetext"))[1]);
    };
    expect(await chart.getAttribute("aria-valuemax")).toBe("23");
    await chart.hover();
    await textOf(chart.locator(".tip")).toContain("Rejected 0");
    await page.mouse.move(0, 0);
    expect(await rejectedAfter("Home")).toBe(0);
    // The hour may have turned while the history was made.
    expect((await rejectedAfter("End")) + (await rejectedAfter("ArrowLeft"))).toBe(5);
  });
});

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
      await page.goto(`${fleet.url}/#${route}`);
      await textOf(page.getByRole("main")).toMatch(answer);
    }
  });

  test("a review is reached from the sign-in form with the keyboard alone", async () => {
    const page = await openPage(browser, `${fleet.url}/#/reviews?q=totals`);
    await page.locator("input:focus").waitFor();
    await page.keyboard.type(`${fleet.token}\n`);
    await titlesOf(page).toEqual(["Round the totals"]);
    for (let presses = 0; presses < 12 && !(await page.locator("a.subject:focus").count()); presses++) {
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    await textOf(page.locator("h1:focus")).toBe("Round the totals");
  });
});

describe("a review", () => {
  test("a link to a veto outlasts signing in, and shows why, what to do, the test and the log", async () => {
    const page = await visit(reviewRoute(VETOED_ID));
    await textOf(page.locator(".banner p")).toBe("Rejected The reviewer approved, but a check vetoed the change.");
    await textOf(card(page, "Reasons")).toMatch(/tests_failed.*Change.*adds.*Fix the failing tests/s);
    await textOf(card(page, "Tests")).toMatch(/1 passed · 1 failed.*Newly failing 1.*adds/s);
    await textOf(card(page, "Checks")).toContain("Failtests");
    await textOf(card(page, "Output")).toContain("not ok 1 - adds");
    await textOf(card(page, "Output").locator("[aria-current=true] samp")).toBe("not ok 1 - adds");
    await card(page, "Log").getByRole("button", { name: "base test" }).click();
    await textOf(card(page, "Output").locator("samp")).toMatch(/^ok 1 - adds/m);
  });

  test("the attestation that it downloads verifies", async () => {
    const page = await visit(reviewRoute(VETOED_ID));
    const envelope = JSON.parse(await downloadedBy(page, page.getByRole("button", { name: "Download attestation" })));
    const key = await (
      await fetch(`${fleet.url}/v1/key`, { headers: { authorization: `Bearer ${fleet.token}` } })
    ).text();
    expect(verifyEnvelope(envelope, [key])).toMatchObject({ id: VETOED_ID, outcome: "rejected" });
  });

  test("a fault of the environment is not laid on the change", async () => {
    const page = await visit(reviewRoute("unpushed"));
    await textOf(page.locator(".banner p")).toMatch(/Inconclusive.*lies with the environment/);
    await textOf(card(page, "Reasons")).toMatch(/commit_missing.*Environment.*push the commit/s);
  });

  test("markup in a title, a label, a test's name, a reply, a log or a finding shows as text", async () => {
    const page = await visit(reviewRoute("markup"));
    await textOf(page.locator("h1")).toBe(MARKUP);
    for (const name of ["Reasons", "Tests", "Reviewer", "Series", "Details"])
      await textOf(card(page, name)).toContain(MARKUP);
    await textOf(card(page, "Output")).toContain(`# red ${MARKUP}`);
    expect(await page.locator("main img, main script").count()).toBe(0);

    await card(page, "Details").getByRole("link", { name: MARKUP }).click();
    await textOf(page.locator(".filters .chip")).toContain(`${MARKUP}=${MARKUP}`);
    await titlesOf(page).toEqual([MARKUP]);
    await page.goto(`${fleet.url}/#${reviewRoute("finding")}`);
    await textOf(card(page, "Finding")).toContain(`in 1 of 1 run${MARKUP}`);
    expect(await page.locator("main img, main script").count()).toBe(0);
  });

  test("the browser itself refuses to turn text into markup", async () => {
    const page = await browser.newPage();
    await page.goto(fleet.url);
    const written = page.evaluate(() => Object.assign(document.body, { innerHTML: "<b>text</b>" }));
    await expect(written).rejects.toThrow(/TrustedHTML/);
    await page.close();
  });

  test("a series shows its scores, its plateau and its other attempts", async () => {
    const page = await visit(reviewRoute("try-0.405"));
    const series = card(page, "Series");
    await textOf(series).toMatch(/3 attempts.*Plateau/s);
    await series.getByRole("slider").press("ArrowLeft");
    expect(await series.getByRole("slider").getAttribute("aria-valuetext")).toBe("Attempt 2: Score 0.41");
    await series.getByRole("link", { name: "Attempt 1" }).click();
    await textOf(page.locator("h1")).toBe("Try 0.4");
  });

  test("a large log with no failure opens at its end, is searched whole, and never fills the document", async () => {
    const page = await visit(reviewRoute("long"));
    const lines = card(page, "Output").locator("samp");
    await textOf(lines).toContain(`# step ${LONG_LOG_LINES}\n`);
    expect(await lines.count()).toBe(500);
    await textOf(lines).toMatch(/0 … 7,\d+ more characters/);
    await page.getByRole("button", { name: "Start" }).click();
    await textOf(lines).toMatch(/^# step 1$/m);
    await page.getByRole("button", { name: "Later" }).click();
    await textOf(page.locator(".log-tools [role=status]")).toMatch(/^501–1,000 of/);

    await page.getByLabel("Find in the log").fill("NEEDLE");
    await textOf(lines.locator("mark")).toBe("needle");
    await page.getByLabel("Find in the log").fill("step (");
    await textOf(card(page, "Log")).toContain("0 matching lines");
    await page.getByLabel("Find in the log").fill("step 123456");
    await textOf(lines).toBe("# step 123456");
    await page.getByTitle("Show in context").click();
    await textOf(lines).toContain("# step 123455\n# step 123456\n# step 123457");

    const saved = await downloadedBy(
      page,
      card(page, "Evidence").getByRole("button", { name: "test_log", exact: true }),
    );
    const { manifest } = await fleet.client.get("long");
    expect(saved.equals(await fleet.client.blob(manifest.artifacts.test_log))).toBe(true);
  });
});

test("no view spills over a narrow screen, and a dark system gets a dark page", async () => {
  const page = await visit("/", { viewport: { width: 320, height: 640 }, colorScheme: "dark" });
  for (const [route, last] of [
    ["/?window=7d", ".top-reasons"],
    ["/reviews", ".filters ~ .card .rows"],
    [reviewRoute("long"), "samp >> text=step 200000"],
    [reviewRoute("markup"), ".attempts"],
  ]) {
    await page.goto(`${fleet.url}/#${route}`);
    await page.locator(last).waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), route).toBe(320);
  }
  const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(Math.max(...background.match(/\d+/g).map(Number))).toBeLessThan(40);
});
