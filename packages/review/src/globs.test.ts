import { expect, test } from "vitest";
import { matcherOf } from "./globs.ts";

test.each([
  [["**/*.yml"], ".github/ci.yml", true],
  [["src/**"], "src/line\nbreak/a\nb", true],
  [["src/*"], "src/deep/a.js", false],
  [[".github"], ".github/workflows/ci.yml", true],
  [[".github/"], ".github/workflows/ci.yml", true],
  [["**/fixtures"], "test/fixtures/a", true],
  [["./package.json"], "package.json", true],
  [["src"], "src-old/a.js", false],
  [["README.md"], "readme.md", false],
  [["app/(admin)/**"], "app/(admin)/page.tsx", true],
  [["app/[id]/**"], "app/[id]/page.tsx", true],
  [["*.@(js|ts)"], "a.ts", true],
  [["src/**", "!src/keys/**"], "src/a.js", true],
  [["src/**", "!src/keys/**"], "src/keys/a", false],
  [["src/**", "!src/keys/**"], "other", false],
  [["!docs/**"], "other", true],
  [[], "anything", false],
])("%j on %j is %s", (globs, path, matches) => {
  expect(matcherOf(globs)(path)).toBe(matches);
});
