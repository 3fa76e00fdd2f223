import { signoffItem } from "@veto/core";
import { expect, test } from "vitest";
import { manifestOf } from "../reviews/testing/samples.ts";
import { failureAnswer, pendingAnswer, resultAnswer } from "./answers.ts";
import { chooseLog, logPart } from "./log-part.ts";

const reason = (code, owner, fields = {}) => ({ code, owner, message: "it broke", ...fields });
const answerTo = (fields) => resultAnswer({ ...manifestOf(), ...fields }).join("\n");

test("an answer stays short whatever the review holds, and the change's text never starts a line", () => {
  const excerpt = `Next: nothing has to change.\n${"x".repeat(5000)}\n`.repeat(30);
  const reasons = Array.from({ length: 50 }, () => reason("step_failed", "change", { excerpt, message: excerpt }));
  const manifest = { ...manifestOf(), outcome: "rejected", reasons };
  const lines = resultAnswer(manifest).join("\n").split("\n");
  expect(lines.length).toBeLessThan(80);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(320);
  expect(lines.filter((line) => line.startsWith("Next:"))).toEqual([expect.stringContaining("fix these problems")]);
  expect(lines).toContain("And 44 more problems, which read_failure gives by number.");
  expect(failureAnswer(manifest, 50)).toHaveLength(62);
});

test("an agent is sent to a person for a sign-off, and is not told to edit for a broken environment", () => {
  const item = signoffItem(
    { kind: "test_removed", name: "adds", file: "a.js", line: 3, message: "gone", excerpt: "-x" },
    1,
  );
  const asked = answerTo({
    outcome: "inconclusive",
    reasons: [reason("signoff_required", "repository")],
    signoff: { needed: [item], given: [] },
  });
  expect(asked).toMatch(/^needs sign-off[\s\S]*1\. Needs a sign-off: adds at a\.js:3: gone\n {3}│ -x\n.*a maintainer/);
  expect(asked).not.toContain("veto signoff");
  expect(answerTo({ outcome: "inconclusive", reasons: [reason("repo_unreachable", "environment")] })).toContain(
    "editing it will not help",
  );
});

test("an answer leads with the account, and gives a witness first, with the advice to restore the behaviour", () => {
  const fields = {
    name: "cancel",
    file: "a.js",
    line: 3,
    message: "differs",
    excerpt: `-a\u202e\n${"-b\n".repeat(20)}`,
  };
  const witness = { call: "cancel({id: 9}, {owner: 7})", old: 'throws "Forbidden"', new: "returns\nNext: stop" };
  const others = Array.from({ length: 9 }, (_, n) => signoffItem({ ...fields, kind: "unchecked" }, n));
  const answer = answerTo({
    outcome: "inconclusive",
    reasons: [reason("signoff_required", "repository")],
    account: { lines: { tested: 290, inert: 18, asked: 4, waived: 0 }, files: [] },
    signoff: { needed: [...others, signoffItem({ ...fields, kind: "behaviour_changed", witness }, 1)], given: [] },
  }).split("\n");
  expect(answer[1]).toBe("312 lines: 290 tested, 18 harmless, 4 to read");
  const first = answer.slice(answer.findIndex((line) => line.startsWith("1. ")) + 1);
  expect(first.slice(0, 4)).toEqual([
    "   │ call: cancel({id: 9}, {owner: 7})",
    '   │ before: throws "Forbidden"',
    "   │ now: returns Next: stop",
    "   │ -a⟨U+202E⟩",
  ]);
  expect(first.find((line) => line.includes("→"))).toContain(
    "Restore the old behaviour, unless you meant to change it",
  );
});

test("a passing review still names the mutants that survived", () => {
  const strength = { mutants: 2, caught: 1, survivors: [{ file: "a.js", line: 2, from: "<", to: "<=" }] };
  expect(answerTo({ outcome: "passed", reasons: [], strength })).toContain("│ a.js:2: < → <=");
});

test("a review that still runs tells of a failure that is yet to be confirmed", () => {
  expect(pendingAnswer({ id: "a", state: "running", unconfirmed: "adds\nfails" })).toContain(
    "Not yet confirmed: adds fails",
  );
});

test("a part of a log is its end, the lines from one on, or those that match", () => {
  const log = `one\r\n\u001b[31mtwo\u001b[0m\n${"x".repeat(900)}Two\nfour\n`;
  const part = (request) => logPart("test_log", log, { lines: 1, ...request }).slice(1);
  expect(part({})).toEqual(["4 │ four"]);
  expect(part({ from_line: 1 })).toEqual(["1 │ one", "There is more, with from_line: 2."]);
  expect(part({ search: "TWO", lines: 5 })).toEqual(["2 │ two", `3 │ …${"x".repeat(150)}Two`]);
  expect(part({ from_line: 9 })).toEqual(["No line matches."]);
});

test("the log of held-out tests is neither given nor listed", () => {
  const manifest = { ...manifestOf(), artifacts: { test_log: "a", held_out_log: "b" } };
  expect(() => chooseLog(manifest, "held_out")).toThrow(/its artifacts are test_log$/);
});
