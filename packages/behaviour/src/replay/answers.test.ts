import { expect, test } from "vitest";
import { partsOf } from "../values/value.ts";
import { Answers } from "./answers.ts";

/** The parts of an object whose methods have each answered five times with the object itself. */
function partsOfChainable(methods) {
  const ids = Array.from({ length: methods }, (_, id) => String(id));
  const value = { kind: "stub", keys: ids, items: ids.map((text) => ({ kind: "function", text })) };
  const answers = ids.flatMap((answer) => ["a", "b", "c", "d", "e"].map((key) => ({ answer, key, value })));
  return new Answers(answers).fillIn([value]).flatMap(partsOf).length;
}

test.each([
  [2, 3 + 10 * (3 + 10 * 3)],
  [10, 11 + 50 * 11],
  [60, 61],
])("an object with %i chainable methods is filled in only as deep as stays small", (methods, parts) => {
  expect(partsOfChainable(methods)).toBe(parts);
});
