/**
 * Runners report some errors as a test that exists only while it fails. A `setup`, such as a file that cannot load,
 * kept other tests from running; a `teardown` did not.
 */
export type StandIn = "setup" | "teardown";

/** The names that the readers give to failures that have none. */
export const OUTSIDE = "(outside any test)";
export const CRASHED = "[crashed]";
export const BUILD_FAILED = "[build failed]";

const NAMES: Record<StandIn, RegExp[]> = {
  setup: [
    /"before (all|each)" hook|^Uncaught error outside test suite$/, // mocha
    /(^| › )before(Each)? hook( for |$)|^\S+ exited (with a non-zero exit code|due to)|^No tests found in /, // ava
    /\[(build|setup) failed\]$|^TestMain$/, // Go
    /^(initializationError|classMethod)$/, // JUnit and Gradle
    /^setUp(Class|Module)\b/, // unittest
  ],
  teardown: [
    /"after (all|each)" hook/, // mocha
    /(^| › )after(Each)?(\.always)? hook( for |$)/, // ava
    /Test execution failure: could be/, // jest-junit
    /^executionError$/, // JUnit and Gradle
    /^tearDown(Class|Module)\b/, // unittest
  ],
};

export const isScript = (name: string): boolean => /^\S+\.[cm]?[jt]sx?$/.test(name);

/** Whether a title is the path of a test file. A suite that is called `utils.js` is named for the code that it tests. */
export const isTestScript = (name: string): boolean =>
  isScript(name) && /(?:^|[/._-])(?:tests?|specs?|e2e)[/._-]/i.test(name);

/** What a failed test's name alone gives away. */
export function standInNamed(suite: string, name: string): StandIn | undefined {
  if (suite === "" ? isTestScript(name) : isScript(name) && suite.includes(name)) return "setup";
  if (suite.endsWith("unittest.loader._FailedTest")) return "setup";
  if (suite.startsWith("vitest unhandled errors")) return "teardown";
  return (["setup", "teardown"] as const).find((kind) => NAMES[kind].some((pattern) => pattern.test(name)));
}
