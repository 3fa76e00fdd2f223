import { sha256 } from "@veto/core";
import { describe, expect, test } from "vitest";
import { card, downloadedBy, textOf } from "./browser.ts";
import { LONG_LOG_LINES } from "./history.ts";
import { range } from "./samples.ts";
import { failing, REJECTED } from "./seeder.ts";
import { fleet, go, history, reviewRoute, team, visit, visitSeeded } from "./world.ts";

const NOISE = `Error: connection refused, as this test expects\n${range(700)
  .map((n) => `ok ${n}\n`)
  .join("")}`;
const current = (page) => card(page, "Output").locator("[aria-current=true] samp");

describe("a log", () => {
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

    for (const [key, range] of [
      ["PageUp", /^1–500 of/],
      ["PageDown", /^501–1,000 of/],
      ["End", /^199,\d+–200,\d+ of/],
      ["Home", /^1–500 of/],
    ]) {
      await card(page, "Output").press(key);
      await textOf(page.locator(".log-tools [role=status]")).toMatch(range);
    }
    await page.getByLabel("Find in the log").fill("step 7");
    await page.getByTitle("Show in context").first().press("ArrowDown");
    await textOf(page.locator(":focus")).toBe("70");
    await page.keyboard.press("Tab");
    expect(await page.locator(".log:focus-within").count()).toBe(0);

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

  test("it opens at the failure, whatever errors passing tests printed before", async () => {
    const { token, seed } = await team();
    const tests = failing({ name: "cart > rounds" });
    const excerpt = "compiling\nsrc/a.ts(3,1): error TS2304: Cannot find name 'b'.";
    const finding = { title: "Export", confidence: "high", symptom: " went boom\r\nok 1" };
    const cases = [
      ["not ok 701 - rounds", { tests }, "not ok 1 - failed on the base too\n"],
      ["  ● cart › rounds", { tests }, "  ● Console\n"],
      ["______ rounds ______", { tests }],
      ["--- FAIL: TestRounds (0.00s)", {}, "not ok 2 - later # TODO\n"],
      ["the export went boom", { task: { kind: "finding", finding } }, "not ok 1 - another\n"],
      [excerpt.split("\n")[1], { reasons: [{ ...REJECTED.reasons[0], excerpt }] }],
    ];
    await seed(
      ...cases.map(([line, fields, before = ""], index) => ({
        id: `${index}`,
        ...REJECTED,
        ...fields,
        files: { test_log: `${before}${NOISE}${line}\n${NOISE}` },
      })),
      { id: "green", files: { test_log: `${NOISE}All passed\n` } },
    );
    const page = await visit("/", { token });
    for (const [index, [line]] of cases.entries()) {
      await go(page, reviewRoute(index));
      await textOf(current(page)).toBe(line);
    }
    await go(page, reviewRoute("green"));
    await textOf(card(page, "Output").locator("samp").last()).toBe("All passed");
  });

  test("a log that the sandbox cut says so, and shows where", async () => {
    const { token, client } = await team({ scopes: ["admin"], repos: [history.repo.path] });
    const policy = { test: { run: "seq 200000" }, limits: { log_mb: 1 } };
    await client.submit([{ id: "cut", kind: "commit", repo: history.repo.path, head: history.good, policy }]);
    const page = await visit(reviewRoute("cut"), { token });
    await textOf(card(page, "Log")).toContain("Part of this log is missing");
    await textOf(card(page, "Overrides")).toMatch(/--policy overrides (test, limits|limits, test)/);
    await page.getByRole("button", { name: "Show where" }).click();
    await textOf(current(page)).toMatch(/bytes cut here/);
  });

  test("a log or a diff that has been collected is said to be gone, also when it is downloaded", async () => {
    const page = await visitSeeded({ artifacts: { test_log: sha256("gone"), diff: sha256("gone too") } });
    await textOf(card(page, "Log")).toContain("This log is no longer kept");
    await textOf(card(page, "Change")).toContain("The diff is no longer kept");
    await card(page, "Evidence").getByRole("button", { name: "test_log" }).click();
    await textOf(page.getByRole("alert")).toBe("This file is no longer kept.");
  });
});
