import { sha256 } from "@veto/core";
import { describe, expect, test } from "vitest";
import { card, PHONE, tabTo, textOf } from "./browser.ts";
import { REFUND_REVIEW } from "./samples.ts";
import { go, reviewRoute, team, visit } from "./world.ts";

/** Each changed line that is shown, after its status. */
const linesOf = (page) =>
  expect.poll(() =>
    page
      .locator(".diff-line:has(.diff-code-insert, .diff-code-delete)")
      .evaluateAll((rows) =>
        rows.map((row) => `${row.querySelector(".status")?.title}: ${row.lastChild.textContent.trim()}`),
      ),
  );

describe("the account", () => {
  test("leads the review, and marks each changed line; by keyboard, a switch shows them all and a tick marks what it accepts", async () => {
    const { token, seed } = await team({ scopes: ["read", "signoff"] });
    await seed({ id: "refund", ...REFUND_REVIEW });
    const page = await visit(reviewRoute("refund"), { token, colorScheme: "dark", ...PHONE });
    await textOf(page.locator(".banner p")).toMatch(
      /^Needs sign-off 10 lines: 3 tested, 2 harmless, 1 waived, 4 to read /,
    );
    const guard = (status) => [
      `${status}: if (order.owner !== user.id) {`,
      `${status}: throw new Error("Forbidden");`,
      `${status}: }`,
    ];
    const drop = "To read: ALTER TABLE orders DROP COLUMN owner;";
    await linesOf(page).toEqual([...guard("To read"), drop]);
    await textOf(card(page, "Change").locator(".diff-widget .witness dd")).toBe(
      'cancel({id: 9}, {owner: 7})\nthrows "Forbidden"\nreturns {cancelled: 9}',
    );

    await textOf(card(page, "To sign off").locator("li .verbatim").first()).toBe("No test pins this difference.");

    await tabTo(page, page.getByRole("switch", { name: "Only what needs reading" }));
    await page.keyboard.press("Space");
    await tabTo(page, card(page, "Change").getByLabel("This change is intended: cancel"));
    await page.keyboard.press("Space");
    await linesOf(page).toEqual([
      ...guard("Ticked"),
      "Tested: export function refund(order) {",
      "Tested: return order.paid > 0 ? order.paid : 0;",
      "Tested: }",
      drop,
      "Harmless: # Shop",
      "Harmless: # The shop",
      "Waived: type Refund = number;",
    ]);
    await textOf(card(page, "Change")).toMatch(/No test fails if order.paid > 0 becomes order.paid >= 0.*It is prose/s);
  });

  test("no pass claims more than was checked, and the files keep their reasons when the diff is gone", async () => {
    const { token, seed, client } = await team();
    await client.submit([{ id: "read", kind: "patch", patch: REFUND_REVIEW.files.diff.split(/(?=diff --git)/)[2] }]);
    const { account, strength } = REFUND_REVIEW;
    await seed({ id: "gone", account, strength, artifacts: { diff: sha256("gone"), account: sha256("gone too") } });
    const page = await visit(reviewRoute("read"), { token });
    await textOf(page.locator(".banner p")).toMatch(/^Passed No test ran/);
    await go(page, reviewRoute("gone"));
    await textOf(card(page, "Change").locator(".entry")).toContain("HarmlessREADME.md It is prose");
    await textOf(card(page, "Mutants").locator(".aside")).toBe("3 of 4 caught, and 122 more not tried");
  });
});
