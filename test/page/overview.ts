import { once } from "node:events";
import { createServer, request } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { card, expectInSight, openPage, PHONE, signIn, tabTo, textOf, titlesOf } from "./browser.ts";
import { range } from "./samples.ts";
import { REJECTED } from "./seeder.ts";
import { browser, fleet, seeder, team, visit } from "./world.ts";

async function serverForTest(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
const finished = (title, minutes, more = {}) => ({
  title,
  run: { accepted_at: minutesAgo(minutes + 300), finished_at: minutesAgo(minutes) },
  ...more,
});
const throughput = (page) => page.getByRole("slider", { name: "Reviews by outcome" });

/** The middle of the one bar in this tone. */
async function middleOf(page, tone, chart = throughput(page)) {
  const bar = chart.locator(`path[data-tone=${tone}]`);
  await expect.poll(async () => (await bar.boundingBox())?.width).toBeGreaterThan(1);
  await chart.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await bar.boundingBox();
  return [x + width / 2, y + height / 2];
}

describe("the overview", () => {
  test("tells the changes' faults from the environment's, and links to the reviews behind them", async () => {
    const page = await visit("/overview");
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

  test("a tile, a bar and a part of a bar lead to exactly the reviews that they count", async () => {
    const { token, seed } = await team();
    const now = finished("Rejected lately", 20, REJECTED);
    await seed(
      now,
      { title: "Passed with it", run: now.run },
      finished("Approved earlier", 40, { outcome: "approved" }),
      finished("Rejected long ago", 200, REJECTED),
    );
    const page = await visit("/", { token });
    const leadsTo = async (titles) => {
      await page.getByRole("heading", { name: "Reviews", exact: true }).waitFor();
      await expect.poll(async () => (await page.locator("a.subject").allTextContents()).sort()).toEqual(titles);
      await page.goBack();
    };
    await page.getByRole("link", { name: /^Finished/ }).click();
    await leadsTo(["Approved earlier", "Passed with it", "Rejected lately"]);
    await page.getByRole("link", { name: /^Rejected 1 33%/ }).click();
    await leadsTo(["Rejected lately"]);
    await page.mouse.click(...(await middleOf(page, "passed")));
    await leadsTo(["Passed with it"]);

    await page.mouse.move(0, 0);
    await tabTo(page, throughput(page));
    await page.keyboard.press("End");
    while (!/Rejected 1/.test(await throughput(page).getAttribute("aria-valuetext")))
      await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Enter");
    await leadsTo(["Passed with it", "Rejected lately"]);

    const faults = page.getByRole("slider", { name: "Reasons by owner" });
    await tabTo(page, faults);
    while (!/Enter lists Change$/.test(await faults.getAttribute("aria-valuetext")))
      await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Enter");
    await leadsTo(["Rejected lately"]);
  });

  test("a tap reads the bar under the finger, and a second tap opens it", async () => {
    const { token, seed } = await team();
    const tapped = finished("Tapped", 45, REJECTED);
    await seed(tapped, finished("Latest", 0));
    const page = await visit("/", { token, ...PHONE });
    const [x, y] = await middleOf(page, "rejected");
    await page.touchscreen.tap(x + 7, y);
    await textOf(page.locator(".tip")).toMatch(/Rejected 1Passed 0Tap again/);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
    await page.touchscreen.tap(x - 5, y);
    await titlesOf(page).toEqual(["Tapped"]);

    await seed({ title: "Passed with it", run: tapped.run });
    await page.goBack();
    const fault = await middleOf(page, "change", page.getByRole("slider", { name: "Reasons by owner" }));
    await page.touchscreen.tap(...fault);
    await textOf(page.locator(".tip")).toContain("Tap again to list Change");
    await page.touchscreen.tap(...fault);
    await titlesOf(page).toEqual(["Tapped"]);
  });

  test("one rejection in 300 is not 0%", async () => {
    const { token, seed } = await team();
    await seed(REJECTED, ...range(299).map(() => ({})));
    const page = await visit("/", { token });
    await textOf(page.locator(".tile")).toContain("Rejected 1 0.3% of those finished");
  });

  test("it goes on refreshing after any kind of bad answer, under a warning that stays in sight", async () => {
    const start = (response) => response.writeHead(200, { "content-length": 999 });
    const outage = { type: "about:blank", title: "", status: 503, detail: "redis: connect ECONNREFUSED 10.0.0.5:6379" };
    const faults = [
      [(response) => start(response).write("{"), /does not answer/],
      [(response) => start(response).write("{", () => response.destroy()), /does not answer/],
      [(response) => response.end('{"window": "1'), /not one that this page can read/],
      [(response) => response.writeHead(404).end("<h1>Not Found</h1>"), /in front of the producer answered 404/],
      [(response) => response.writeHead(401).end("Who are you?"), /in front of the producer answered 401/],
      [
        (response) => response.writeHead(503).end(JSON.stringify(outage)),
        /out of date\. The fleet's queue or store is unavailable\. Last updated/,
      ],
    ];
    let fault: (typeof faults)[number][0] | undefined;
    const proxy = await serverForTest((incoming, response) => {
      if (fault && incoming.url.startsWith("/v1/stats")) return fault(response);
      const forward = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      return request(fleet.url + incoming.url, { headers: incoming.headers }, forward).end();
    });
    const { token, seed } = await team();
    const page = await openPage(browser, proxy, { ...PHONE, prepare: (page) => page.clock.install() });
    const later = (locator) =>
      expect.poll(() => page.clock.fastForward(3000).then(async () => (await locator.allTextContents()).join()), {
        interval: 200,
      });
    await signIn(page, token);
    await card(page, "Latest reviews").scrollIntoViewIfNeeded();
    for (const [index, [answer, warning]] of faults.entries()) {
      fault = answer;
      await later(page.getByRole("alert")).toMatch(warning);
      await expectInSight(page.getByRole("alert"));
      await textOf(page.locator(".tile strong").first()).toBe(`${index}`);
      fault = undefined;
      await seed({});
      await later(page.locator(".tile strong").first()).toBe(`${index + 1}`);
      expect(await page.getByRole("alert").count()).toBe(0);
    }
  });

  test("a git host that hangs is named with all the reviews that it holds up, and those count in the backlog", async () => {
    const host = await serverForTest(() => {});
    const { tenant, token, client, seed } = await team({ repos: [host] });
    await seed({ title: "Finished" });
    const stuck = { kind: "commit", repo: `${host}/shop/app.git`, head: "main", labels: { title: "Stuck" } };
    const receipts = await client.submit(range(25).map(() => stuck));
    onTestFinished(() => Promise.all(receipts.map(({ id }) => client.cancel(id))));
    // As at the start of a minute, before anybody has noted its backlog.
    const forgetBacklog = async (route) => {
      for (const key of await seeder.redis.keys(`*:stats:${tenant}:*`)) await seeder.redis.hdel(key, "backlog");
      await route.continue();
    };
    const page = await visit("/", {
      token,
      prepare: (page) => page.route("**/v1/stats?*", forgetBacklog, { times: 1 }),
    });
    expect(await page.getByRole("slider", { name: "Tasks in flight" }).getAttribute("aria-valuetext")).toMatch(
      /In flight 25$/,
    );
    await textOf(card(page, "Running longest")).toContain("StuckFetching the repository · shop/app");
    await textOf(page.locator(".notice")).toContain(
      `Fetching from ${new URL(host).host} is slow. It holds up 25 reviews`,
    );
    await page.getByRole("link", { name: /^In flight/ }).click();
    await titlesOf(page).toEqual(range(25).map(() => "Stuck"));
  });
});
