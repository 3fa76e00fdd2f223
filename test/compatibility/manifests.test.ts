import { digestOfPolicy, resolvePolicy } from "@veto/core";
import { expect, test } from "vitest";

// Both digests are what commit 8fec5c5 gives.
test.each([
  [{ test: { run: "npm test" } }, "sha256:9f3379a237896e3e4b31093c451ba1f4fa8d79b8ebe5105188eb871d3c2cf5c4"],
  [
    {
      bootstrap: { run: "npm ci", network: true },
      test: { run: "npm test", report: { format: "tap" }, pin: true },
      coverage: { format: "lcov", path: "lcov.info", lines: 80 },
    },
    "sha256:6f6a111b9e316d350bd4e1e3e8cbd9cbcc35bd4c18c24f3783d78e0364362b06",
  ],
])("a policy of the first release keeps its digest (%#)", (policy, digest) => {
  expect(digestOfPolicy(resolvePolicy({ policy }).policy)).toBe(digest);
});
