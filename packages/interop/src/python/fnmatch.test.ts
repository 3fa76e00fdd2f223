import { expect, test } from "vitest";
import { fnmatcher } from "./fnmatch.ts";

test.each([
  ["*.md", "docs/.deep/a.md", true],
  ["src/**", "src/a/b", true],
  ["src/**", "src", false],
  ["**/a", "a", false],
  ["a?c", "a/c", true],
  ["?", "😀", true],
  ["README.md", "readme.md", false],
  ["{a,b}", "a", false],
  ["[!a]", "b", true],
  ["[!a]", "a", false],
  ["[^a]", "^", true],
  ["[a-c-]", "-", true],
  ["[c-a]", "b", false],
  ["[]a]", "]", true],
  ["[!]", "[!]", true],
  ["\\*", "\\x", true],
  ["", "a", false],
  [`${"*a".repeat(40)}b`, "a".repeat(4000), false],
])("%j against %j is %j", (pattern, name, matches) => {
  expect(fnmatcher(pattern)(name)).toBe(matches);
});
