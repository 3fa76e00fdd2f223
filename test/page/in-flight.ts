import { describe, expect, test } from "vitest";
import { card, tabTo, textOf } from "./browser.ts";
import { GOOD_BRANCH } from "./history.ts";
import { reportFault, runningReview } from "./running.ts";
import { go, history, reviewRoute, team, visit } from "./world.ts";

describe("a review in flight", () => {
  test("shows its progress and its growing log, which holds still while it is read, and can be cancelled", async () => {
    const { token, client } = await runningReview('seq 100; for n in $(seq 3000); do echo "tick $n"; sleep 0.2; done');
    const page = await visit(reviewRoute("slow"), { token });
    await textOf(page.locator("h1")).toBe("Slow work");
    await textOf(card(page, "Progress").locator("dd")).toMatch(
      /^Testing the change\ntest on the change\n.+:\d+\n1\n\d+ s$/,
    );
    const log = card(page, "Output");
    const grows = async () => {
      const before = await page.locator(".log-tools [role=status]").textContent();
      await textOf(page.locator(".log-tools [role=status]")).not.toBe(before);
    };
    await grows();
    await expect
      .poll(() => log.evaluate((box) => box.scrollTop > 0 && box.scrollHeight - box.scrollTop - box.clientHeight < 2))
      .toBe(true);
    const lines = await log.locator("samp").allTextContents();
    expect(lines.slice(101)).toEqual(lines.slice(101).map((_, index) => `tick ${index + 1}`));
    await log.evaluate((box) => new Promise((resolve) => box.addEventListener("scroll", resolve, box.scrollTo(0, 0))));
    await grows();
    expect(await log.evaluate((box) => box.scrollTop)).toBe(0);

    await tabTo(page, page.getByRole("button", { name: "Cancel review" }));
    await page.keyboard.press("Enter");
    await textOf(page.locator(".banner strong")).toBe("Cancelled");
    await textOf(card(page, "Details")).toMatch(
      new RegExp(`Head${history.good}.*Ran[\\d.]+ (s|min), until it was cancelled`),
    );
    const { id } = await client.retry("slow");
    await client.cancel(id);
    expect((await client.wait(id)).task).toMatchObject({ head: history.good, refs: { head: GOOD_BRANCH } });
  });

  test("says which label it waits for, and once cancelled that it never ran", async () => {
    const repo = history.repo.path;
    const { token, client } = await team({ scopes: ["admin"], repos: [repo] });
    await client.submit([{ id: "arm", kind: "commit", repo, head: history.good, policy: { workers: ["arm64"] } }]);
    const page = await visit(reviewRoute("arm"), { token });
    await textOf(page.locator(".banner p")).toContain("Queued Waiting for a worker with the label arm64");
    await client.cancel("arm");
    await textOf(card(page, "Details")).toMatch(new RegExp(`Head${history.good}.*RanIt never started`));
  });

  test("shows its attempt and last fault, says when output was dropped, and stands under its worker", async () => {
    const { tenant, token } = await runningReview("seq 100000; sleep 600");
    const page = await visit(reviewRoute("slow"), { token });
    await textOf(card(page, "Output").locator("samp").last()).toBe("100000");
    await textOf(card(page, "Live log")).toContain("Part of this log is missing");
    await reportFault(tenant);
    await textOf(card(page, "Not yet confirmed")).toContain("the test adds fails");
    await textOf(card(page, "Last fault")).toMatch(/repo_unreachable.*no fault of the change.*Connection refused/s);
    await textOf(card(page, "Progress").locator("dd")).toContain("test on the base\nbuilder-2\n2\n");

    await go(page, "/workers");
    await textOf(page.locator(".card")).toMatch(/1 running · 2 slotsLabelsgpu, linux.*Slow workTesting the change/);
    await tabTo(page, page.getByRole("link", { name: "Slow work" }));
    await page.keyboard.press("Enter");
    await textOf(page.locator("h1:focus")).toBe("Slow work");

    const stranger = await visit("/workers");
    await textOf(stranger.locator(".card")).toContain("1 review of other tenants");
    await textOf(stranger.locator(".card")).not.toContain("Slow work");
  });
});
