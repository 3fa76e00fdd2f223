import fc from "fast-check";
import { expect, test } from "vitest";
import { ACCOUNT_FILES_SHOWN, accountLine, listFiles, meaningOf } from "./account.ts";
import { CHECKS } from "./checks.ts";
import { decide } from "./decide.ts";
import { policySchema } from "./policy/schema.ts";
import { patchReport } from "./testing/reports.ts";

const NO_LINES = { tested: 0, inert: 0, asked: 0, waived: 0 };

function outcomeWith(changed, listed, status = "tested") {
  const files = listed?.slice(0, ACCOUNT_FILES_SHOWN).map((path) => ({ path, lines: 1, status, why: "" }));
  const report = patchReport("one", {
    task: { repo: "/repo" },
    policy: policySchema.parse({ test: { run: "true" } }),
    checks: CHECKS.map(({ name }) => ({ name, message: "", objections: [] })),
    changed: listFiles(changed),
    account: listed && { lines: { ...NO_LINES, [status]: listed.length }, files, covers: listFiles(listed) },
  });
  return decide(report, CHECKS).outcome;
}

test("a report passes only if its account covers each changed file", () => {
  const paths = fc.uniqueArray(fc.string({ minLength: 1 }), { minLength: 1, maxLength: 150, size: "max" });
  const property = fc.property(paths, fc.nat(), (changed, at) => {
    const index = at % changed.length;
    expect(outcomeWith(changed, changed.toReversed())).toBe("passed");
    for (const listed of [undefined, changed.toSpliced(index, 1), changed.with(index, "")])
      expect(outcomeWith(changed, listed)).toBe("inconclusive");
  });
  fc.assert(property, { seed: 23, numRuns: 40 });
});

test("lines to read do not pass without an item", () => {
  expect(outcomeWith(["a"], ["a"], "asked")).toBe("inconclusive");
});

test("the wording claims what the account holds, and no more", () => {
  const account = { lines: { ...NO_LINES, tested: 290, inert: 18, asked: 4 }, files: [] };
  expect(accountLine(account)).toBe("312 lines: 290 tested, 18 harmless, 4 to read");
  expect(meaningOf({ outcome: "approved", account, run: { sandbox: "bubblewrap" } })).toBe(
    "Each changed line is tested, harmless or signed off. The reviewer approves.",
  );
  expect(meaningOf({ outcome: "passed", run: { sandbox: "unused" } })).toMatch(/^No test ran/);
});
