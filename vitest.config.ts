import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,services}/*/src/**/*.test.{ts,tsx}", "test/**/*.test.ts"],
    exclude: [
      "**/node_modules/**",
      ...(process.env.VETO_SOAK ? [] : ["test/faults/soak.test.ts"]),
      ...(process.env.VETO_LONG ? [] : ["test/forge/killed-queue.test.ts", "test/infra/chart-server.test.ts"]),
    ],
    // Tests wait for events. These only end one that would wait for ever, on a slow and busy machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 50 } },
    // Many tests mostly wait for a server, so two cores keep three busy.
    maxWorkers: 3,
    // Loading the source again for each file would take minutes, so a test has to undo what it stubs.
    isolate: false,
    coverage: {
      include: ["{packages,services}/*/src/**/*.{ts,tsx}"],
      // The page's own code runs in Chromium, and the guest's in the sandbox, where this coverage cannot follow them.
      exclude: ["**/testing/**", "packages/page/src/browser/**", "packages/behaviour/src/guest/**"],
      reporter: ["text-summary", "json-summary"],
      thresholds: { statements: 90, branches: 80 },
    },
  },
});
