import { verifyEnvelope } from "@veto/attest";
import { describe, expect, test } from "vitest";
import { card, downloadedBy, signIn, tabTo, textOf, titlesOf } from "./browser.ts";
import { MARKUP, patchTask, VETOED_ID } from "./history.ts";
import { FAILING_REVIEW, PULL_LABELS } from "./samples.ts";
import { browser, fleet, go, history, reviewRoute, team, visit, visitSeeded } from "./world.ts";

describe("a review", () => {
  test("a link to a veto outlasts signing in, and shows why, what to do, the test and the log", async () => {
    const page = await visit(reviewRoute(VETOED_ID), { token: null });
    await signIn(page, fleet.token);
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
    for (const name of ["Reasons", "Tests", "Reviewer", "Series", "Details", "Change"])
      await textOf(card(page, name)).toContain(MARKUP);
    await textOf(card(page, "Output")).toContain(`# red ${MARKUP}`);
    expect(await page.locator("main img, main script").count()).toBe(0);

    await card(page, "Details").getByRole("link", { name: MARKUP }).click();
    await textOf(page.locator(".filters .chip")).toContain(`${MARKUP}=${MARKUP}`);
    await titlesOf(page).toEqual([MARKUP]);
    await go(page, reviewRoute("finding"));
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

  test("a score that the reviewer did not give is not shown", async () => {
    const { token, client } = await team({ scopes: ["read", "submit", "review"] });
    const replies = [{ pass: false, score: 0 }, { pass: false, score: "high" }, { pass: false }, '{"pass": false}'];
    for (const [index, review] of replies.entries()) {
      await client.submit([patchTask(`Try ${index}`, { id: `${index}`, series: "loop", review })]);
      await client.wait(`${index}`);
    }
    const page = await visit("/", { token });
    for (const [index, score] of ["score 0", "no score", "no score", "no score"].entries()) {
      await go(page, reviewRoute(`${index}`));
      await textOf(page.locator("h1")).toBe(`Try ${index}`);
      await textOf(card(page, "Reviewer").locator(".aside")).toBe(score);
    }
    await textOf(page.locator(".attempts li > :last-child")).toBe("no score\nno score\nno score\n0.00");
  });

  test("a plateau is shown exactly when the review's manifest has one", async () => {
    const { token, client } = await team({ scopes: ["read", "submit", "review"] });
    const page = await visit("/", { token });
    const plateaus = [];
    for (const [index, score] of [0.2, undefined, 0.2, 0.9].entries()) {
      await client.submit([
        patchTask(`Try ${index}`, { id: `${index}`, series: "loop", review: { pass: false, score } }),
      ]);
      plateaus.push((await client.wait(`${index}`)).series.plateau);
    }
    expect(plateaus.slice(1, 3)).toEqual([false, true]);
    for (const [index, plateau] of plateaus.entries()) {
      await go(page, reviewRoute(`${index}`));
      await textOf(page.locator(".attempts [aria-current=page]")).toBe(`Attempt ${index + 1}`);
      expect(await card(page, "Series").getByText("Plateau").count()).toBe(Number(plateau));
    }
  });

  test("a queue's build links to its pull request, says what it was built on, and does not blame the branch", async () => {
    const { token, seed } = await team();
    const refs = { head: "refunds", base: "main" };
    const task = {
      base: "b".repeat(40),
      merge: true,
      after: ["d".repeat(40), "e".repeat(40)],
      refs,
      labels: { ...PULL_LABELS, after: "9,11" },
    };
    const reasons = [{ code: "base_broken", owner: "repository", message: "the base's tests fail" }];
    await seed(
      { id: "build", task, outcome: "inconclusive", reasons },
      { id: "trap", task: { labels: { ...PULL_LABELS, url: "javascript:alert(1)" } } },
    );
    const page = await visit(reviewRoute("build"), { token });
    await textOf(page.locator("h1 + p")).toContain("#12 by dana · commit refunds (4f2a91c7) on main after #9 and #11");
    expect(await page.getByRole("link", { name: "#12" }).getAttribute("href")).toBe(PULL_LABELS.url);
    await textOf(page.locator(".banner p")).toContain(
      "on top of #9 and #11 in the merge queue. The branch itself may be healthy",
    );
    await textOf(card(page, "Reasons")).not.toContain("Fix the base");
    await go(page, reviewRoute("trap"));
    await textOf(page.locator("h1 + p")).toContain("#12 by dana · commit 4f2a91c7");
    expect(await page.locator("a.pull").count()).toBe(0);
  });

  test("attempts are numbered as they were submitted, not as they finished", async () => {
    const repo = history.repo.path;
    const { token, client } = await team({ scopes: ["admin"], repos: [repo] });
    await client.submit([
      { id: "first", kind: "commit", repo, head: history.good, series: "race", commands: { test: "sleep 600" } },
    ]);
    await client.submit([patchTask("Second", { id: "second", series: "race" })]);
    await client.wait("second");
    await client.cancel("first");
    await client.wait("first");
    const page = await visit(reviewRoute("second"), { token });
    await textOf(page.locator(".attempts li")).toMatch(/^Attempt 2.*Passed.*\nAttempt 1.*Cancelled/);
  });

  test("it names the branch, the steps with their times and a flag's command, and keeps the lines of commands and failures", async () => {
    const page = await visitSeeded(FAILING_REVIEW);
    const shown = (locator) => expect.poll(() => locator.allInnerTexts());
    await textOf(page.locator("h1 + p")).toContain("round-down (4f2a91c7) on main");
    await textOf(card(page, "Overrides")).toContain("--test overrides test.run with:");
    await shown(card(page, "Overrides").locator("pre")).toEqual(["npm run build\nnpm test"]);
    await shown(card(page, "Tests").locator("pre")).toEqual([
      "Expected:\n+ actual - expected\n\n+ 750\n- 500",
      "1250 is not 1500",
    ]);
    await textOf(card(page, "Steps")).toContain("Fetching the repository 420 ms · Installing dependencies 8.1 s");
    await textOf(card(page, "Steps")).toContain("Taken from an earlier run that read the same files: lint.");
    await textOf(card(page, "Steps").locator("tbody tr")).toBe(
      "bootstrap change08.1 s\ntest change112 s\ntest base011 s\nmutant with one mutantchangekilled900 ms",
    );
    await go(page, "/reviews?q=round-down");
    await textOf(page.locator("tbody p")).toContain("round-down · 4f2a91c7");
  });

  test("a real review shows its steps and their commands, and no override if there was none", async () => {
    const page = await visit(reviewRoute("good"));
    await textOf(card(page, "Steps").locator("tbody tr")).toMatch(/^test change0[\d.]+ m?s/);
    await textOf(card(page, "Steps").locator("pre")).toBe("sh run.sh");
    expect(await card(page, "Overrides").count()).toBe(0);
    await go(page, reviewRoute("finding"));
    await expect.poll(() => card(page, "Finding").locator("pre").allInnerTexts()).toContain("echo boom\nexit 1");
  });

  test("a link that is opened before its review exists turns into it, and Retry leads to a new review", async () => {
    const { token, client } = await team();
    const page = await visit(reviewRoute("early"), { token });
    await textOf(page.locator("h1")).toBe("There is no such review yet");
    await client.submit([patchTask("At last", { id: "early" })]);
    await textOf(page.locator("h1")).toBe("At last");
    await tabTo(page, page.getByRole("button", { name: "Retry" }));
    await page.keyboard.press("Enter");
    await page.waitForURL((url) => !url.hash.includes("early"));
    await textOf(page.locator(".banner strong")).toBe("Passed");
    expect((await client.list()).reviews.map(({ id }) => `#${reviewRoute(id)}`)).toEqual([
      new URL(page.url()).hash,
      "#/reviews/early",
    ]);
  });

  test("a retry that is refused says why", async () => {
    const page = await visitSeeded(FAILING_REVIEW);
    await page.getByRole("button", { name: "Retry" }).click();
    await textOf(page.getByRole("alert")).toContain("needs a token with the scope");
  });
});
