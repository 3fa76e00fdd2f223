import { probe } from "@veto/syntax";
import { expect, test } from "vitest";
import { Covered } from "../account/notes.ts";
import { addedLinesOf, hunksBetween } from "../repository/hunks.ts";
import { ChangedCode } from "./changed-code.ts";

const CHECK = "  if (!user.isOwner) return deny(user);\n";
const REFUSAL = '  if (!order) throw new Error("No order");\n';
const METHOD = "    undo(id) {\n      return restore(id);\n    },\n";
const BEFORE = `function cancel(user, order) {
${CHECK}  const hooks = {
    retries: 1,
  };
  if (order.isShipped) throw new Error("Shipped");
  hooks.more = {
${METHOD}  };
  return remove(order, hooks);
}
`;

/** The blocks that the tests have to run after this edit. */
async function pendingAfter(text) {
  const [path, hunks] = ["a.js", hunksBetween("a.js", BEFORE, text)];
  const edited = { before: { path, text: BEFORE }, after: { path, text }, added: addedLinesOf(hunks) };
  const { blocks } = await probe([edited], "/log");
  return new ChangedCode({}, edited, hunks, blocks, new Covered([])).pending.map(({ description }) => description);
}

test.each([
  ["loses a check", BEFORE.replace(CHECK, "")],
  ["has an arm that only throws in place of a check", BEFORE.replace(CHECK, REFUSAL)],
  ["loses a check, and gains such an arm", BEFORE.replace(CHECK, "").replace("  return remove", `${REFUSAL}$&`)],
  ["has a method in another object", BEFORE.replace(METHOD, "").replace("    retries: 1,\n", `$&${METHOD}`)],
])("a function that %s needs a test", async (_what, text) => {
  expect(await pendingAfter(text)).toContain("`cancel`");
});

test("the text of an error needs none", async () => {
  expect(await pendingAfter(BEFORE.replace("Shipped", "Already shipped"))).toEqual([]);
});
