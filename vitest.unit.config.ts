// The unit tests of the package in the current folder. `npm test` runs these and all the others.
import { relative } from "node:path";
import { defineConfig } from "vitest/config";
import everything from "./vitest.config.ts";

export default defineConfig({
  root: import.meta.dirname,
  test: {
    ...everything.test,
    include: [`${relative(import.meta.dirname, process.cwd())}/src/**/*.test.{ts,tsx}`],
    // These need a sandbox, a server, a toolchain or the built command.
    exclude: ["**/*.slow.test.*"],
    passWithNoTests: true,
    // turbo runs the packages side by side.
    maxWorkers: 1,
  },
});
