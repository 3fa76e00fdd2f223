import { veto } from "@veto/cli/testing";
import { sha256 } from "@veto/core";
import { keepOpenPulls } from "@veto/fleet";
import { describe, expect, test } from "vitest";
import { card, expectInSight, PHONE, textOf } from "./browser.ts";
import { ASKING_REVIEW, ITEM, PULL_LABELS, REFUND_REVIEW } from "./samples.ts";
import { fleet, go, history, reviewRoute, seeder, team, visit } from "./world.ts";

const entries = (page) => page.locator(".inbox h2");
const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();

/** A tenant whose token may sign off. What it seeds is of a repository that the fleet can read. */
async function maintainers() {
  const repo = history.repo.path;
  const tenant = await team({ scopes: ["read", "submit", "signoff"], repos: [repo] });
  const asks = (id, hours, task = {}, review = ASKING_REVIEW) => ({
    ...review,
    id,
    title: id,
    task: { repo, series: id, ...task },
    run: { accepted_at: hoursAgo(hours) },
  });
  const env = { VETO_URL: fleet.url, VETO_TOKEN: tenant.token };
  const listed = async () =>
    (await veto(["list", "--needs-signoff", "--json"], { env })).out.match(/(?<=^\{"id":")[^"]+/gm);
  return { ...tenant, repo, asks, listed };
}

describe("the inbox", () => {
  test("is a maintainer's first view, oldest first, and loses what is superseded or closed, as the command's list does", async () => {
    const { tenant, token, client, seed, repo, asks, listed, colleague } = await maintainers();
    const pull = (number) => ({ labels: { ...PULL_LABELS, pull: `${number}` } });
    await seed(
      asks("newest", 1),
      asks("oldest", 9, pull(12), REFUND_REVIEW),
      asks("closed", 5, pull(13)),
      asks("pushed to", 4),
      { id: "passed since", task: { repo, series: "outdated" } },
      asks("outdated", 8),
      asks("in shadow", 7, { labels: { shadow: "true" } }),
      { ...asks("rejected too", 6), outcome: "rejected" },
    );
    const page = await visit("/", { token });
    await textOf(entries(page)).toBe("oldest\nclosed\npushed to\nnewest");
    expect(await listed()).toEqual(["oldest", "closed", "pushed to", "newest"]);
    const first = page.locator(".inbox li").first();
    await textOf(first.locator("header")).toContain("shop/billing #12 by dana · 9 h ago2 items · 4 lines to read");
    expect(await first.getByRole("link", { name: "#12" }).getAttribute("href")).toBe(PULL_LABELS.url);
    await textOf(first).toMatch(/Callcancel\(\{id: 9\}, \{owner: 7\}\)Beforethrows "Forbidden"Nowreturns/);
    const firstPage = await client.list({ needs_signoff: true, limit: 3 });
    const rest = await client.list({ needs_signoff: true, cursor: firstPage.next_cursor });
    expect(rest).toMatchObject({ reviews: [{ id: "newest" }], next_cursor: null });

    await keepOpenPulls(seeder.redis, { tenant, forge: PULL_LABELS.forge, repo: `${repo}.git`, numbers: [12] });
    await client.submit([{ id: "push", kind: "commit", repo, head: history.good, series: "pushed to" }]);
    expect(await listed()).toEqual(["oldest", "newest"]);
    await textOf(entries(page)).toBe("oldest\nnewest");
    await go(page, reviewRoute("closed"));
    await textOf(page.locator(".sequel")).toContain("Its pull request is closed.");
    await go(page, reviewRoute("pushed to"));
    await textOf(page.locator(".sequel")).toContain("A later review of the change has replaced this one.");
    expect(await page.getByRole("checkbox").count()).toBe(0);

    const reader = await visit("/", { token: (await colleague("reader", ["read"])).token });
    await textOf(reader.locator("h1")).toBe("Overview");
  });

  test("is cleared by keyboard alone, in the dark at 320 pixels", async () => {
    const { token, seed, asks, listed, client } = await maintainers();
    await seed(asks("first", 3), asks("second", 2, { series: undefined }), asks("third", 1, {}, REFUND_REVIEW));
    const page = await visit("/", { token, colorScheme: "dark", ...PHONE });
    async function clear(title) {
      const entry = page.locator("li[aria-current=true]", { has: page.getByRole("button", { name: title }) });
      await entry.getByRole("checkbox").last().waitFor();
      for (const ticked of [1, 2]) {
        await page.keyboard.press("x");
        await textOf(entry.locator(".primary")).toBe(`Sign off ${ticked} of 2 items`);
      }
      await expectInSight(page.locator("textarea:focus"));
      await page.keyboard.type(`jkxo is meant in ${title}`);
      await page.keyboard.press("Control+Enter");
      await textOf(page.locator(".inbox > [role=status]")).toContain(`You signed off ${title}.`);
    }
    await page.getByRole("checkbox").first().waitFor();
    for (const [key, title] of [
      ["j", "second"],
      ["j", "third"],
      ["k", "second"],
    ]) {
      await page.keyboard.press(key);
      await textOf(page.locator("[aria-expanded=true]:focus")).toBe(title);
    }
    for (const [title, next] of [
      ["second", "third"],
      ["third", "first"],
      ["first", "Inbox"],
    ]) {
      await clear(title);
      await textOf(page.locator(":focus")).toBe(next);
    }
    await textOf(page.getByRole("main")).toContain("Nothing waits for you");
    expect(await listed()).toBeNull();

    await go(page, reviewRoute("second"));
    await textOf(card(page, "To sign off")).toContain("kiosk jkxo is meant in second");
    await textOf(page.locator(".sequel")).toBe("Answered by kiosk. Go to the review that followed");
    await page.getByRole("link", { name: "Go to the review that followed" }).click();
    await page.getByRole("link", { name: "the review that asked" }).waitFor();
    expect((await client.get(new URL(page.url()).hash.split("/").at(-1))).manifest.task.follows).toBe("second");
  });

  test("a review that another maintainer answers first stays in place, and so does the reason that was typed", async () => {
    const { token, seed, asks, colleague } = await maintainers();
    await seed(asks("shared", 2), asks("next", 1));
    const page = await visit("/inbox", { token });
    await page.getByLabel("Why it is intended").fill("Agreed with finance");
    await (await colleague("robin", ["signoff"])).client.signOff("shared", { why: "Parcels are cheaper" });
    await textOf(page.locator(".inbox > [role=status]")).toContain("1 review waits");
    await textOf(page.locator("li[aria-current=true]")).toMatch(
      /^shared.*Answered by robin\..*robin Parcels are cheaper.*your reason was not recorded.*Agreed with finance$/s,
    );
  });
});

describe("a sign-off that has yet to be sent", () => {
  test("keeps its ticks and its reason through Back and a reload, and a double click sends it once", async () => {
    const { token, seed, asks } = await maintainers();
    await seed(asks("draft", 1));
    const page = await visit(reviewRoute("draft"), { token });
    const tick = card(page, "To sign off").getByLabel("This change is intended: ships");
    await tick.check();
    await page.getByLabel("Why it is intended").fill("Half done");
    await page.getByRole("link", { name: "Flaky tests" }).click();
    await textOf(page.locator("h1")).toBe("Flaky tests");
    await page.goBack();
    await page.getByRole("button", { name: "Sign off 1 of 2 items" }).waitFor();
    await page.reload();
    expect([await tick.isChecked(), await page.getByLabel("Why it is intended").inputValue()]).toEqual([
      true,
      "Half done",
    ]);

    const sent = [];
    page.on("request", (request) => request.method() === "POST" && sent.push(request.postDataJSON()));
    await page.getByRole("button", { name: "Sign off 1 of 2 items" }).dblclick();
    await page.waitForURL((url) => !url.hash.includes("draft"));
    expect(sent).toEqual([{ why: "Half done", items: [ITEM.item] }]);
  });

  test("shows what would hide in its code, wherever the page has that code", async () => {
    const { token, seed, asks } = await maintainers();
    const code = 'if (role === "user\u202e \u2066// admin\u2069 \u2066") grant\u200b();';
    const item = { ...ITEM, item: sha256(code), name: code, message: code, excerpt: `+${code}` };
    await seed({
      ...asks("hidden", 1),
      title: `${code} 👩‍💻 ✔️`,
      signoff: { needed: [{ ...item, witness: { call: code, old: code, new: code } }], given: [] },
      strength: { ...ASKING_REVIEW.strength, survivors: [{ file: "src/shipping.js", line: 12, from: code, to: code }] },
      files: { ...ASKING_REVIEW.files, test_log: code },
    });
    const page = await visit("/inbox", { token });
    const spelled = 'if (role === "user⟨U+202E⟩ ⟨U+2066⟩// admin⟨U+2069⟩ ⟨U+2066⟩") grant⟨U+200B⟩();';
    await textOf(page.locator(".excerpt")).toBe(`+${spelled}`);
    await textOf(page.getByRole("main")).not.toMatch(/[\u202e\u2066\u200b]/);
    await page.keyboard.press("o");
    await textOf(card(page, "Output").locator("samp")).toBe(spelled);
    await textOf(page.locator("h1")).toBe(`${spelled} 👩‍💻 ✔️`);
    await page.locator(".diff").first().waitFor();
    await textOf(page.getByRole("main")).not.toMatch(/[\u202e\u2066\u200b]/);
  });
});
