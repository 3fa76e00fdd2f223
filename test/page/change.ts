import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createRepository } from "../support/repository.ts";
import { card, expectInSight, tabTo, textOf } from "./browser.ts";
import { patchTask } from "./history.ts";
import { ASKING_REVIEW, addedFile, FAILING_REVIEW, range } from "./samples.ts";
import { go, reviewRoute, team, visit, visitSeeded } from "./world.ts";

const summaries = (page) => page.locator(".file > summary");
/** A file's heading, without its badges. */
const squeezed = (locator) =>
  expect.poll(async () =>
    (await locator.allTextContents()).map((text) =>
      text
        .replace(/(?<=−\d+)\s\D+$/, "")
        .replace(/\s+/g, " ")
        .trim(),
    ),
  );

/** Each note's badge, with the code of the line that it stands under. */
const notesOf = (page) =>
  expect.poll(() =>
    page
      .locator(".diff-widget .badge")
      .evaluateAll((badges) =>
        badges.map(
          (badge) => `${badge.textContent}: ${badge.closest("tr").previousSibling.lastChild.textContent.trim()}`,
        ),
      ),
  );

describe("the change", () => {
  test("failing tests, surviving mutants and uncovered lines are marked on their lines, in the files that come first", async () => {
    const page = await visitSeeded(FAILING_REVIEW);
    await notesOf(page).toEqual([
      "Surviving mutant: if (grams > 20000) {",
      'Not covered: throw new RangeError("too heavy to ship");',
      'Failing test: test("ships", () => {',
    ]);
    await textOf(page.locator(".marked-uncovered .diff-gutter:nth-child(2)")).toBe("13\n14");
    await textOf(summaries(page).locator("code")).toBe("src/shipping.js\ntest/shipping.test.js\nREADME.md");
    await textOf(card(page, "Change")).toMatch(/3 files · \+7 −3.*does not touch: test\/cart.test.js/s);
  });

  test("a real diff shows renames, modes, binary files, odd names and characters that draw nothing", async () => {
    const text = range(20).join("\n");
    const repo = createRepository({ "old name.txt": text, "run.sh": "true\n", gone: "bye\n", "dos.txt": "a\r\nb\r\n" });
    repo.git("checkout", "-q", "-b", "odd");
    repo.git("mv", "old name.txt", "new näme.txt");
    repo.git("rm", "-q", "gone");
    chmodSync(join(repo.path, "run.sh"), 0o755);
    const head = repo.commit({
      "logo.png": "\0\x01",
      "dos.txt": "a\r\nc\r\n",
      'say "hi".js': "ok(); /* \u0007 */\n-- not a header",
    });
    repo.git("checkout", "-q", "main");
    const { token, client } = await team({ scopes: ["admin"], repos: [repo.path] });
    const policy = { test: { run: "true" }, paths: { unread: ["**"] }, strength: { canary: false } };
    await client.submit([{ id: "odd", kind: "commit", repo: repo.path, head, policy }]);
    const page = await visit(reviewRoute("odd"), { token });
    await squeezed(summaries(page)).toEqual([
      "dos.txt +1 −1",
      "gone deleted +0 −1",
      "logo.png new, binary +0 −0",
      "new näme.txt renamed from old name.txt +0 −0",
      "run.sh mode 100644 to 100755 +0 −0",
      'say "hi".js new +2 −0',
    ]);
    await textOf(page.locator(".diff-code")).toBe("a\nb\nc\nbye\nok(); /* ⟨U+0007⟩ */\n-- not a header ⟨no newline⟩");
  });

  test("a patch with no repository shows as a diff however it was saved, or as text if it is none", async () => {
    const { token, client } = await team();
    const plain = patchTask("").patch;
    const patches = {
      saved: `\uFEFF${plain.replaceAll("\n", "\r\n")}`,
      large: addedFile("big.txt", range(3000)),
      prose: "Please fix it.\n",
    };
    await client.submit(Object.entries(patches).map(([id, patch]) => patchTask(id, { id, patch })));
    const page = await visit(reviewRoute("saved"), { token });
    await squeezed(summaries(page)).toEqual(["notes.txt +1 −1"]);
    await textOf(page.locator(".diff-code")).toBe("old\nnew");
    await go(page, reviewRoute("large"));
    await squeezed(summaries(page)).toEqual(["big.txt new +3,000 −0"]);
    await go(page, reviewRoute("prose"));
    await textOf(card(page, "Patch").locator("samp")).toBe("Please fix it.");
  });

  test("of 5,000 files only a page is in the document, yet every file, line and mark can be reached", async () => {
    const diff =
      range(4999)
        .map((n) => addedFile(`src/part-${n}.js`, [`export default ${n};`]))
        .join("") + addedFile("src/table.js", range(1200));
    const survivors = [{ file: "src/table.js", line: 1100, from: "1100", to: "0" }];
    const page = await visitSeeded({ files: { diff }, strength: { ...FAILING_REVIEW.strength, survivors } });
    await notesOf(page).toEqual(["Surviving mutant: 1100"]);
    expect([await summaries(page).count(), await page.locator(".diff-line").count()]).toEqual([50, 300 + 7 + 49]);
    await page.getByText("Show more lines (893 hidden)").click();
    await expect.poll(() => page.locator(".diff-line").count()).toBe(1200 + 49);

    await page.getByText("Next files").click();
    await textOf(summaries(page).first().locator("code")).toBe("src/part-50.js");
    await page.getByLabel("Find a file").fill("PART-4321");
    await textOf(page.locator(".diff-code")).toBe("export default 4321;");
    await card(page, "Mutants").getByRole("button", { name: "src/table.js:1100" }).click();
    await textOf(page.locator(".note:focus")).toContain("No test fails if 1100 becomes 0.");
    await expectInSight(page.locator(".note:focus"));
  });
});

describe("signing off", () => {
  test("a maintainer reads each item on its line and signs it off, by keyboard, until the change passes as one attempt, and can withdraw", async () => {
    const testFile = (name, cents) =>
      `const { test } = require("node:test");\nconst assert = require("node:assert");\n\ntest("${name}", () => {\n  assert.equal(require("../prices.js").${name}, ${cents});\n});\n`;
    const shop = (ships, wraps) => ({
      "prices.js": `module.exports = { ships: ${ships}, wraps: ${wraps} };\n`,
      "test/ships.test.js": testFile("ships", ships),
      "test/wraps.test.js": testFile("wraps", wraps),
    });
    const run = "node --test --test-reporter=tap test/*.test.js";
    const policy = {
      test: { run, report: { format: "tap" } },
      strength: { mutants: 0, canary: false, compare: false },
    };
    const repo = createRepository({ ...shop(750, 100), ".veto.yml": JSON.stringify(policy) });
    const { token, colleague } = await team({ scopes: ["read", "signoff"], repos: [repo.path] });
    const { client } = await colleague("author", ["read", "submit"]);
    repo.branch("cheaper", shop(500, 90));
    await client.submit([{ id: "cheaper", kind: "commit", repo: repo.path, head: "cheaper", series: "prices" }]);
    const page = await visit(reviewRoute("cheaper"), { token });
    await textOf(page.locator(".banner strong")).toBe("Needs sign-off");
    await notesOf(page).toEqual([
      'Needs sign-off: assert.equal(require("../prices.js").ships, 500);',
      'Needs sign-off: assert.equal(require("../prices.js").wraps, 90);',
    ]);

    await card(page, "Change").getByLabel("This change is intended: ships").check();
    await page.getByRole("button", { name: "Sign off 1 of 2 items" }).click();
    await textOf(page.getByRole("alert")).toBe("Say why the change is intended.");
    await page.getByLabel("Why it is intended").fill("Parcels are cheaper");
    await page.getByRole("button", { name: "Sign off 1 of 2 items" }).click();
    await textOf(card(page, "Signed off")).toMatch(/^Signed offships.*kiosk Parcels are cheaper/s);

    await tabTo(page, card(page, "To sign off").getByLabel("This change is intended: wraps"));
    await page.keyboard.press("Space");
    await page.keyboard.press("Tab");
    await page.keyboard.type("So is wrapping");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await textOf(page.locator(".banner strong")).toBe("Passed");
    await notesOf(page).toEqual([
      expect.stringMatching(/^Signed off: .*ships/),
      expect.stringMatching(/^Signed off: .*wraps/),
    ]);
    const { manifest } = await client.get(new URL(page.url()).hash.split("/").at(-1));
    expect(manifest.signoff.given.map(({ name, why }) => `${name}: ${why}`)).toEqual([
      "ships: Parcels are cheaper",
      "wraps: So is wrapping",
    ]);
    expect(manifest.series.attempt).toBe(1);
    await textOf(page.locator(".attempts li")).toMatch(/^Attempt 1.Passed[^\n]*$/);
    await textOf(page.locator("h1 + p")).toMatch(/^commit cheaper \(/);
    await textOf(card(page, "Change").locator(".marked-given .diff-code-insert")).toMatch(/ships, 500.*wraps, 90/s);

    await page.getByRole("button", { name: "Withdraw the sign-off of wraps" }).click();
    await textOf(card(page, "To sign off").locator("li b")).toBe("wraps");
  });

  test("a token that can only read gets the command, and no button that would be refused", async () => {
    const { token, seed } = await team({ scopes: ["read"] });
    await seed({ id: "asks", ...ASKING_REVIEW });
    const page = await visit(reviewRoute("asks"), { token });
    await textOf(card(page, "To sign off")).toMatch(
      /veto signoff --item \w{12} --why "…" asks.*has the signoff scope/s,
    );
    expect(
      await page
        .getByRole("button", { name: /^(Sign off|Retry)/ })
        .or(page.getByRole("checkbox"))
        .count(),
    ).toBe(0);
    await go(page, "/reviews");
    await textOf(page.locator("tbody .badge")).toContain("Needs sign-off");
  });
});
