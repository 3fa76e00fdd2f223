import { expect, test } from "vitest";
import { isRepoAllowed } from "./repo.ts";

test.each([
  ["https://Example.test/org/app.git/", "https://example.test/org", true],
  ["https://example.test:443/org/app", "https://example.test/org/app.git", true],
  ["git@example.test:org/app.git", "ssh://git@example.test/org/", true],
  ["file:///srv//git/./app", "/srv/git", true],
  ["/anywhere", "/", true],
  ["/anywhere", "*", true],
  ["https://example.test/org-private/app", "https://example.test/org", false],
  ["https://example.test.invalid/org", "https://example.test", false],
  ["https://example.test:8443/org", "https://example.test", false],
  ["http://example.test/org/app", "https://example.test/org", false],
  ["https://example.test/org/../other", "https://example.test/org", false],
  ["/srv/git/link/../app", "/srv/git", false],
])("%s under %s: %s", (repo, prefix, allowed) => {
  expect(isRepoAllowed(repo, [prefix])).toBe(allowed);
});
