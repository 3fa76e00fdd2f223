// The unit tests of the package in the current folder. `npm test` runs these and all the others.
import { relative } from "node:path";
import { defineConfig } from "vitest/config";
import everything from "./vitest.config.ts";

/** Tests that need a sandbox, a server, a toolchain or the built command. Elsewhere, name such a file `*.slow.test.ts`. */
const SLOW = [
  "packages/{forge,review,sandbox,workspace}/**",
  "packages/cli/src/{backtest,init,mac,scan,services}/**",
  "packages/cli/src/reviews/commands/{review,submit}.test.ts",
  "packages/git/src/resolver.test.ts",
  "packages/page/**",
  "services/forge/**",
];

export default defineConfig({
  root: import.meta.dirname,
  test: {
    ...everything.test,
    include: [`${relative(import.meta.dirname, process.cwd())}/src/**/*.test.{ts,tsx}`],
    exclude: ["**/*.slow.test.*", ...SLOW],
    passWithNoTests: true,
    // turbo runs the packages side by side.
    maxWorkers: 1,
  },
});
