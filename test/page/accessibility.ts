// VETO_SCREENSHOTS names a folder that gets a picture of each view.
import { join } from "node:path";
import axe from "axe-core";
import { describe, expect, test } from "vitest";
import { PHONE } from "./browser.ts";
import { MARKUP } from "./history.ts";
import { reportFault, runningReview } from "./running.ts";
import { ASKING_REVIEW, FAILING_REVIEW, PULL_LABELS, QUEUES, REFUND_REVIEW } from "./samples.ts";
import { REPO } from "./seeder.ts";
import { go, visit } from "./world.ts";

const UNBROKEN = "x".repeat(150);

/** Each with something that is there only once the view is complete. */
const VIEWS = [
  ["overview", "/?window=7d", ".top-reasons"],
  ["list", `/reviews?label=title&finished_since=2026-01-01T00:00:00Z`, ".rows"],
  ["rejected", "/reviews/rejected", ":has(.diff):has(.log)"],
  ["sign-off", "/reviews/asks", ".diff [type=checkbox]"],
  ["inbox", "/inbox", ".witness"],
  ["account", "/reviews/refund", ".diff .status"],
  ["series", "/reviews/attempt", ":has(.attempts):has(.diff)"],
  ["running", "/reviews/slow", ":has(.log):has([aria-label='Last fault'])"],
  ["queues", "/queues", ".entry"],
  ["flaky", "/flaky", ".entry button"],
  ["workers", "/workers", ".entry"],
];

async function expectSound(page, name, isDark) {
  const serious = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
    return violations
      .filter(({ impact }) => ["serious", "critical"].includes(impact))
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  });
  const { spill, background } = await page.evaluate(() => ({
    spill: document.documentElement.scrollWidth - innerWidth,
    background: getComputedStyle(document.body).backgroundColor,
  }));
  if (process.env.VETO_SCREENSHOTS) {
    await page.screenshot({
      path: join(process.env.VETO_SCREENSHOTS, `${name}.png`),
      fullPage: true,
      caret: "initial",
    });
  }
  const isDrawnDark = Math.max(...background.match(/\d+/g).map(Number)) < 40;
  expect.soft({ serious, spill, isDrawnDark }, name).toEqual({ serious: [], spill: 0, isDrawnDark: isDark });
}

describe("every view", () => {
  test.each([
    ["light", 1280, {}],
    ["dark", 320, PHONE],
  ])(
    "in %s mode at %i pixels fits the screen, and has no serious finding from axe",
    async (colorScheme, width, screen) => {
      const { tenant, token, client, seed, store } = await runningReview("echo Building; sleep 600");
      const long = { title: `${MARKUP}${UNBROKEN}`, task: { repo: `${REPO}/${UNBROKEN}`, head: UNBROKEN } };
      const task = { series: "refunds", refs: { head: "refunds", base: "main" }, labels: PULL_LABELS };
      const refund = {
        id: "refund",
        ...REFUND_REVIEW,
        task,
        run: { accepted_at: new Date(Date.now() - 3 * 3_600_000).toISOString() },
      };
      await seed({ id: "rejected", ...FAILING_REVIEW }, { id: "asks", ...ASKING_REVIEW }, long, refund);
      const review = { pass: false, score: 0.4, reasons: [UNBROKEN], next_hint: "Split it." };
      await client.submit([
        {
          id: "attempt",
          kind: "patch",
          patch: FAILING_REVIEW.files.diff,
          series: UNBROKEN,
          review,
          labels: { [UNBROKEN]: "a" },
        },
      ]);
      await client.wait("attempt");
      for (const name of ["cart > times out", UNBROKEN]) await store.flaky.add({ repo: REPO, name }, "lead");
      const prepare = (page) => page.route("**/v1/queues", (route) => route.fulfill({ json: QUEUES }));
      const page = await visit("/reviews/slow", { token, colorScheme, prepare, ...screen });
      await page.getByText("Building", { exact: true }).waitFor();
      await reportFault(tenant);
      await page.evaluate(axe.source);
      for (const [name, route, complete] of VIEWS) {
        const before = await page.locator("h1").elementHandle();
        await go(page, route);
        await before.waitForElementState("hidden");
        await page
          .locator(`main${complete.startsWith(":") ? "" : " "}${complete}`)
          .first()
          .waitFor();
        await expectSound(page, `${name}-${colorScheme}-${width}`, colorScheme === "dark");
      }
      await page.getByRole("button", { name: "Sign out" }).click();
      await page.getByLabel("Token").waitFor();
      await expectSound(page, `sign-in-${colorScheme}-${width}`, colorScheme === "dark");
    },
  );
});
