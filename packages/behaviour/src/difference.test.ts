import { expect, test } from "vitest";
import { judge, witnessOf } from "./difference.ts";
import { Runs } from "./replay/replayer.ts";

const LENIENCY = { isHidden: (name) => name === "secret" };
const CALL = [{ how: "call", target: { kind: "export", text: "a.js", keys: ["f"] }, args: [1] }];
const object = (fields, kind = "object") => ({ kind, keys: Object.keys(fields), items: Object.values(fields) });
const error = (message, ...classes) => ({ kind: "error", text: classes[0], keys: classes, items: [message, null] });
const returns = (value, ...calls) => ({ ending: "returns", value, calls });
const throws = (value, ending = "throws") => ({ ending, value, calls: [] });
const save = (id, more) => ({ name: "db.save", args: [id], ...more });
const read = (id) => ({ name: "db.get", args: [id], isQuery: true });

function runs(results) {
  const made = new Runs();
  for (const result of [results].flat()) {
    made.texts.add(JSON.stringify({ results: [result], state: [[null, null]], reads: [], isRandom: false }));
  }
  return made;
}

function shown(old, now) {
  const verdict = judge(CALL, runs(old), runs(now), LENIENCY);
  return typeof verdict === "string" ? verdict : Object.values(witnessOf(verdict, "javascript", LENIENCY)).join(" | ");
}

test.each([
  [throws(error("Forbidden", "Error")), returns(2), 'f(1) | throws Error("Forbidden") | returns 2'],
  [
    throws(error("a", "RangeError", "Error")),
    throws(error("a", "Error")),
    'f(1) | throws RangeError("a") | throws Error("a")',
  ],
  [returns(2), throws(error("x", "TypeError"), "crashes"), 'f(1) | returns 2 | throws TypeError("x")'],
  [
    returns(object({ a: 1 })),
    returns(object({ a: 1, b: "\u202e" })),
    'f(1) | returns {a: 1} | returns {a: 1, b: "\\u202e"}',
  ],
  [returns(0, save(1)), returns(0), "f(1) | calls db.save(1) | does nothing of the kind"],
  [returns(0, save(1)), returns(0, save(1), save(1)), "f(1) | does nothing of the kind | calls db.save(1)"],
  [returns(0, read(1)), returns(0, read(2)), "f(1) | calls db.get(1) | calls db.get(2)"],
  [
    returns(0, save(1)),
    returns(0, save(1, { isPending: true })),
    "f(1) | calls db.save(1) | calls db.save(1) without waiting for it",
  ],
])("what a caller would notice is a difference: %#", (old, now, witness) => {
  expect(shown(old, now)).toBe(witness);
});

test.each([
  ["the text of an error", throws(error("a", "Error")), throws(error("b", "Error"))],
  ["the text of an error that is returned", returns(object({ error: "a" })), returns(object({ error: "b" }))],
  ["a narrower class of error", throws(error("a", "Error")), throws(error("a", "RangeError", "Error"))],
  ["the order of fields", returns(object({ a: 1, b: 2 })), returns(object({ b: 2, a: 1 }))],
  ["the last digit of a sum", returns(0.1 + 0.2), returns(0.3)],
  ["a query that is spared", returns(0, read(1), read(1), read(2)), returns(0, read(1))],
  [
    "how an object keeps its state",
    returns(object({ a: 1, secret: 1 }, "instance")),
    returns(object({ b: 1, secret: 2 }, "instance")),
  ],
  ["a field that differs from itself", [1, 2].map((id) => returns(object({ id }))), returns(object({ id: 3 }))],
])("%s is no difference", (_, old, now) => {
  expect(shown(old, now)).toBe("same");
});

test.each([
  ["an input on which the old code crashed", throws(error("x", "TypeError"), "crashes"), returns(1)],
  ["a result that is never the same", [returns(1), returns(2)], returns(3)],
  ["an ending that is not always the same", [returns(1), throws(error("a", "Error"))], returns(3)],
  ["a run that gave no answer", returns(1), []],
])("%s is neither a difference nor evidence", (_, old, now) => {
  expect(shown(old, now)).toBe("unclear");
});
