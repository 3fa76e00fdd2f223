import { expect, test } from "vitest";
import { compare } from "./testing/cases.ts";

const repeated = (length, line) => Array.from({ length }, (_, index) => line(index)).join("");

test.each([
  ["a syntax error", "a.js", "it("],
  ["an unknown language", "a.rb", ""],
  ["deep nesting", "a.js", `${"[".repeat(2000)}${"]".repeat(2000)}`],
  ["too many nodes", "a.js", ";".repeat(80_000)],
  ["a chain of functions", "a.js", repeated(1000, (index) => `const f${index} = () => [f${index + 1}];`)],
  [
    "a list that doubles",
    "a.js",
    `const a0 = [1];${repeated(40, (index) => `const a${index + 1} = [...a${index}, ...a${index}];`)}`,
  ],
  ["a chain of elif", "test_a.py", `def test_a():\n  if a: pass\n${"  elif a: pass\n".repeat(1000)}`],
  ["a chain of calls in a macro", "a.rs", `#[test] fn a() { assert!(a${".b()".repeat(5000)}); }`],
  ["angle brackets that never close", "A.java", "a</* ; */b<".repeat(10_000)],
])("a file with %s is unread", { timeout: 60_000 }, async (_, path, text) => {
  expect(await compare({}, { [path]: text })).toMatchObject({ lost: [], unread: [path] });
});

test("a product of tables is compared whole", { timeout: 60_000 }, async () => {
  const text = `it("b", () => { ${"for (const n of [1, 2, 3, 4, 5, 6, 7, 8, 9])".repeat(12)} assert.ok(f(n)); });`;
  expect(await compare({ "a.js": text }, { "a.js": text })).toMatchObject({ lost: [], unread: [] });
});

test("the first of many steps still counts", async () => {
  const text = `it("a", () => { const cart = open(); ${repeated(400, (index) => `cart.add(${index});`)} assert.ok(cart); });`;
  expect((await compare({ "a.js": text }, { "a.js": text.replace("add(0)", "add(1)") })).lost).toHaveLength(1);
});
