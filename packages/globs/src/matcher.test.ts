import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { matcherOf } from "./matcher.ts";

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
  [["test\\**"], "test/a/b.js", true],
  [["test\\unit\\*.js"], "test/unit/a.js", true],
  [["app/\\[id\\]/*"], "app/[id]/a", true],
  [["app/\\[id\\]/*"], "app/i/a", false],
  [["app/[user-id]/*"], "app/[user-id]/a", true],
  [["[!a]*.js"], "b.js", true],
  [["[!a]*.js"], "a.js", false],
  [["{src,lib}/**/*.{js,ts}"], "lib/a.ts", true],
  [["**/{.nycrc,.c8rc}{,.*}"], "a/.c8rc", true],
  [["{a}/*"], "{a}/b", true],
  [["a{b"], "a{b", true],
  [["v{1..12}/*"], "v11/a", true],
  [["src/!(*.test).js"], "src/a.js", true],
  [["src/!(*.test).js"], "src/a.test.js", false],
  [["a**b"], "a/b", false],
  [["src/**"], "src", true],
  [["?.js"], "😀.js", true],
])("%j on %j is %s", (globs, path, matches) => {
  expect(matcherOf(globs)(path)).toBe(matches);
});

test.each([
  `${"*a".repeat(200)}b`,
  `${"**/a/".repeat(100)}b`,
  "+(+(a))b",
  `${"{a,a}".repeat(150)}b`,
  `${"*(".repeat(300)}a${")".repeat(300)}b`,
])("a glob that makes a backtracking matcher hang gets its answer (%#)", (glob) => {
  expect(["a".repeat(4000), "a/".repeat(2000)].map(matcherOf([glob]))).toEqual([false, false]);
});

test("it agrees with picomatch, whose language it reads", () => {
  const part = fc.constantFrom("a", "b", "*", "?", "*.js", "a*", "[ab]", "{a,b.js}", "@(a|b)*", ".a", "+(a)", "**");
  const glob = fc.array(part, { maxLength: 3 }).map((parts) => [...parts, "*.js"].join("/"));
  const path = fc.array(fc.constantFrom("a", "b", "aa", "a.js", "b.js", ".a"), { minLength: 1, maxLength: 4 });
  const agrees = (pattern, names) =>
    matcherOf([pattern])(names.join("/")) === picomatch(pattern, { dot: true })(names.join("/"));
  fc.assert(fc.property(glob, path, agrees), { seed: 1, numRuns: 2000 });
});
