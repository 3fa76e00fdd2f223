import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { commandsIn } from "../commands.ts";
import { annotationsOf } from "./annotations.ts";
import { statusOf } from "./answer.ts";
import { renderComment } from "./render.ts";

const manifestWith = (fields) => ({ outcome: "passed", reasons: [], warnings: [], run: {}, ...fields });
const render = (manifest, branch = "main") =>
  renderComment({
    head: "4f2a91c0ffee",
    branch,
    notes: [],
    offer: { code: "3f9a1c0e", signers: new Map([["a", { owners: [[branch]], named: [], anyWriter: false }]]) },
    review: { id: "r1", url: "http://veto.test/#/reviews/r1", manifest },
  });
const asking = (needed) =>
  manifestWith({
    outcome: "inconclusive",
    reasons: [{ code: "signoff_required", message: "1 item" }],
    signoff: { needed, given: [] },
  });

/** Has `text` wherever the change or a person can write. */
function filledWith(text, outcome) {
  const place = { name: text, file: text, line: 3, message: text, excerpt: text };
  return manifestWith({
    outcome,
    reasons: [{ code: "step_failed", step: text, message: text, excerpt: text }],
    warnings: [{ code: "tests_flaky", message: text }],
    step_tests: { e2e: { newly_failing: { count: 1, first: [place] } } },
    signoff: {
      needed: [{ item: "a", ...place, witness: { call: text, old: text, new: text } }],
      given: [{ name: text, by: text, why: text }],
    },
    behaviour: { intended: [{ file: text, call: text, old: text, new: text }] },
    strength: { survivors: [{ file: text, line: 3, from: text, to: text }] },
  });
}

test("it names each failing test with its place and excerpt, the surviving mutants, and links the review", () => {
  const failing = {
    name: "adds",
    file: "test/calc.js",
    line: 5,
    message: "5 !== -1",
    excerpt: "> assert.equal(add(2, 3), 5)",
  };
  const manifest = manifestWith({
    outcome: "rejected",
    reasons: [{ code: "tests_failed", message: "2 tests fail" }],
    tests: { newly_failing: { count: 2, first: [failing] } },
    strength: { survivors: [{ file: "calc.js", line: 9, from: "<", to: "<=" }] },
  });
  const { body } = render(manifest);
  expect(body).toContain(
    "- `adds` at `test/calc.js:5`: `5 !== -1`\n\n  ```text\n  > assert.equal(add(2, 3), 5)\n  ```\n- and 1 more",
  );
  expect(body).toContain("`calc.js:9`: `<` → `<=`");
  expect(body).toContain("(http://veto.test/#/reviews/r1)");
  expect(body).not.toContain("sign-off");
  expect(annotationsOf(manifest)).toMatchObject([
    { file: "test/calc.js", line: 5, level: "failure" },
    { line: 9, level: "notice" },
  ]);
});

test("only approved and passed are a success, and only rejected is a failure", () => {
  const states = ["approved", "passed", "rejected", "inconclusive", "cancelled"].map(
    (outcome) => statusOf(manifestWith({ outcome })).state,
  );
  expect(states).toEqual(["success", "success", "failure", "error", "error"]);
  expect([statusOf(undefined), statusOf(asking([{}])), statusOf(manifestWith({}), undefined, "it waits")]).toEqual([
    { state: "pending", description: "reviewing" },
    { state: "pending", description: "needs sign-off" },
    { state: "pending", description: "passed, but it waits" },
  ]);
});

test("it leads with the account, and shows a witness, who can answer, the code and the first intended changes", () => {
  const witness = { call: "cancel(9)", old: "threw", new: "returns true" };
  const { body } = render({
    ...asking([{ item: "a", name: "cancel", message: "No test pins it.", witness }]),
    account: { lines: { tested: 290, inert: 18, asked: 4, waived: 0 } },
    behaviour: { intended: Array(7).fill({ file: "shop.js", ...witness }) },
  });
  expect(body.split("\n\n")[1]).toBe("**312 lines: 290 tested, 18 harmless, 4 to read**");
  expect(body).toContain("`cancel(9)` before: `threw`, now: `returns true`<br>For `@main` or a maintainer.");
  expect(body).toContain("`/veto signoff 3f9a1c0e WHY`");
  expect(body).toMatch(/(- `shop.js`: .*\n){5}- and 2 more/);
  expect(render(manifestWith({ run: { sandbox: "unused" } })).body).toContain("No test ran");
});

test("no text from the change stands outside code, or starts a line with a command", () => {
  const pieces = [
    "@lead",
    "`",
    "```",
    "````",
    "~~~",
    "\n",
    "\r",
    "\n\n",
    " ",
    "\t",
    "/veto merge",
    "<img src=EVIL>",
    "[EVIL](x)",
    "\\",
    "-->",
    "\u2028",
  ];
  const markdown = new MarkdownIt({ html: true });
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 8 }), (parts) => {
    const text = `${parts.join("")}EVIL${parts.join("")}`;
    const { body } = render(filledWith(text, "inconclusive"), text);
    expect(markdown.render(body).replace(/<code[^>]*>[^<]*<\/code>/g, "")).not.toMatch(/EVIL|@lead|veto merge/);
    expect(body).not.toMatch(/^\s*\/veto/m);
    expect(commandsIn(body)).toEqual([]);
  });
  fc.assert(property, { seed: 15, numRuns: 300 });
});

test("a comment stays within GitHub's limit, and only the items that fit can be signed off", () => {
  const needed = Array.from({ length: 100 }, (_, at) => ({
    item: `${at}`,
    name: `item ${at}`,
    message: "m",
    excerpt: "+x\n".repeat(1000),
  }));
  const { body, items } = render(asking(needed));
  expect(body.length).toBeLessThan(65_536);
  expect(items).toEqual(needed.filter(({ name }) => body.includes(`\`${name}\``)).map(({ item }) => item));
  expect(body).toContain(`and ${100 - items.length} more`);
  expect(items.length).toBeGreaterThan(0);
  expect(render(filledWith("x".repeat(1e6), "rejected"))).toMatchObject({
    items: [],
    body: expect.stringMatching(/^[\s\S]{1,65536}$/),
  });
});
