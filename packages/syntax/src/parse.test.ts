import { expect, test } from "vitest";
import { MAX_SOURCE_CHARS, withTree } from "./parse.ts";

test.each([
  ["a.js", "const é = 1;", "javascript"],
  ["a.mts", "let a: number = 1;", "typescript"],
  ["a.tsx", "const a = <b />;", "tsx"],
  ["a.py", "a = 1", "python"],
  ["a.go", "package a", "go"],
  ["a.rs", "fn a() {}", "rust"],
  ["A.java", "class A {}", "java"],
])("%s is parsed whole", async (path, text, language) => {
  const seen = await withTree({ path, text }, (root, language) => [language, root.hasError, root.endIndex]);
  expect(seen).toEqual([language, false, text.length]);
});

test("a file of another language, or one that is too long, has no tree", async () => {
  expect(await withTree({ path: "a.rb", text: "a = 1" }, () => true)).toBeUndefined();
  expect(await withTree({ path: "a.js", text: " ".repeat(MAX_SOURCE_CHARS + 1) }, () => true)).toBeUndefined();
});
