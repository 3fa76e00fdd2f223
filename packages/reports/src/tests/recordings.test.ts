// What the real runners wrote for the projects in test/runners/samples.
import { describe, expect, test } from "vitest";
import { SAMPLES } from "../../../../test/runners/samples.ts";
import { outlineOf, readRecording, recording } from "../testing/read.ts";
import { isBuildFailure } from "./build-failure.ts";

function read(name, text = recording(name)) {
  const { files } = Object.values(SAMPLES).find(({ runs }) => name in runs);
  return readRecording(name, text, Object.keys(files));
}

const testOf = async (name, title) => [...(await read(name)).values()].find((test) => test.name.endsWith(title));

const TESTS = {
  "tap/node": `
    calc > adds: failed test/calc.test.js:6
    calc > pairs: failed test/calc.test.js:9
    calc > is green: passed test/calc.test.js
    calc > divides: skipped test/calc.test.js
    calc > is a row: passed passed test/calc.test.js
    rounds: skipped
    prints: passed
    till > sells: failed test/hooks.test.js:6
    door > opens: passed test/hooks.test.js
    door: failed teardown test/hooks.test.js:12
    test/load.test.js: failed setup test/load.test.js:1`,
  "junit/node": `
    calc > adds: failed test/calc.test.js:6
    calc > pairs: failed test/calc.test.js:9
    calc > is green: passed
    calc > divides: skipped
    calc > is a row: passed passed
    rounds: skipped
    prints: passed
    till > sells: failed
    door > opens: passed
    test/load.test.js: failed setup test/load.test.js`,
  "jest/jest": `
    test/calc.test.js > calc > adds: failed test/calc.test.js:5
    test/calc.test.js > calc > pairs: failed test/calc.test.js:8
    test/calc.test.js > calc > is green: passed test/calc.test.js
    test/calc.test.js > calc > divides: skipped test/calc.test.js
    test/calc.test.js > calc > is a row: passed passed test/calc.test.js
    test/calc.test.js > rounds: skipped test/calc.test.js
    test/hooks.test.js > till > sells: failed test/hooks.test.js:3
    test/hooks.test.js > door > opens: passed test/hooks.test.js
    test/hooks.test.js > test/hooks.test.js: failed teardown test/hooks.test.js:9
    test/retry.test.js > settles: passed flaky test/retry.test.js
    test/load.test.js > test/load.test.js: failed setup test/load.test.js:1`,
  "junit/jest": `
    test/calc.test.js > calc adds: failed test/calc.test.js:5
    test/calc.test.js > calc pairs: failed test/calc.test.js:8
    test/calc.test.js > calc is green: passed test/calc.test.js
    test/calc.test.js > calc divides: skipped test/calc.test.js
    test/calc.test.js > calc is a row: passed passed test/calc.test.js
    test/calc.test.js > rounds: passed test/calc.test.js
    test/hooks.test.js > till sells: failed test/hooks.test.js:3
    test/hooks.test.js > door opens: passed test/hooks.test.js
    test/hooks.test.js > Test execution failure: could be caused by test hooks like 'afterAll'.: failed teardown test/hooks.test.js:9
    test/retry.test.js > settles: passed test/retry.test.js
    test/load.test.js > Test suite failed to run > test/load.test.js: failed failed setup test/load.test.js:1`,
  "tap/vitest": `
    test/calc.test.mjs > calc > adds: failed test/calc.test.mjs:6
    test/calc.test.mjs > calc > pairs: failed test/calc.test.mjs:9
    test/calc.test.mjs > calc > is green: passed test/calc.test.mjs
    test/calc.test.mjs > calc > divides: skipped test/calc.test.mjs
    test/calc.test.mjs > calc > is a row: passed passed test/calc.test.mjs
    test/calc.test.mjs > rounds: skipped test/calc.test.mjs
    test/hooks.test.mjs > till > sells: skipped test/hooks.test.mjs
    test/hooks.test.mjs > till: failed setup test/hooks.test.mjs
    test/hooks.test.mjs > door > opens: passed test/hooks.test.mjs
    test/hooks.test.mjs > door: failed teardown test/hooks.test.mjs
    test/load.test.mjs: failed setup test/load.test.mjs
    test/retry.test.mjs > settles: passed test/retry.test.mjs`,
  "junit/vitest": `
    test/calc.test.mjs > calc > adds: failed test/calc.test.mjs:6
    test/calc.test.mjs > calc > pairs: failed test/calc.test.mjs:9
    test/calc.test.mjs > calc > is [32mgreen[0m: passed test/calc.test.mjs
    test/calc.test.mjs > calc > divides: skipped test/calc.test.mjs
    test/calc.test.mjs > calc > is a row: passed passed test/calc.test.mjs
    test/calc.test.mjs > rounds: skipped test/calc.test.mjs
    test/hooks.test.mjs > till > sells: skipped test/hooks.test.mjs
    test/hooks.test.mjs > door > opens: passed test/hooks.test.mjs
    test/hooks.test.mjs > till: failed setup test/hooks.test.mjs:6
    test/hooks.test.mjs > door: failed teardown test/hooks.test.mjs:12
    test/load.test.mjs > test/load.test.mjs: failed setup test/load.test.mjs
    test/retry.test.mjs > settles: passed test/retry.test.mjs`,
  "jest/vitest": `
    test/calc.test.mjs > calc > adds: failed test/calc.test.mjs:6
    test/calc.test.mjs > calc > pairs: failed test/calc.test.mjs:9
    test/calc.test.mjs > calc > is green: passed test/calc.test.mjs
    test/calc.test.mjs > calc > divides: skipped test/calc.test.mjs
    test/calc.test.mjs > calc > is a row: passed passed test/calc.test.mjs
    test/calc.test.mjs > rounds: skipped test/calc.test.mjs
    test/hooks.test.mjs > till > sells: skipped test/hooks.test.mjs
    test/hooks.test.mjs > door > opens: passed test/hooks.test.mjs
    test/hooks.test.mjs > test/hooks.test.mjs: failed setup test/hooks.test.mjs
    test/load.test.mjs > test/load.test.mjs: failed setup test/load.test.mjs
    test/retry.test.mjs > settles: passed flaky test/retry.test.mjs`,
  "junit/mocha": `
    Mocha Tests > settles: passed test/retry.test.js
    Mocha Tests > calc > adds: failed test/calc.test.js:5
    Mocha Tests > calc > pairs: failed test/calc.test.js:8
    Mocha Tests > calc > is green: passed test/calc.test.js
    Mocha Tests > calc > divides: skipped test/calc.test.js
    Mocha Tests > calc > is a row: passed passed test/calc.test.js
    Mocha Tests > till > "before all" hook for "sells": failed setup test/hooks.test.js:3
    Mocha Tests > door > opens: passed test/hooks.test.js
    Mocha Tests > door > "after all" hook for "opens": failed teardown test/hooks.test.js:9`,
  "tap/mocha": `
    settles: passed
    calc adds: failed test/calc.test.js:5
    calc pairs: failed test/calc.test.js:8
    calc is green: passed
    calc divides: skipped
    calc is a row: passed passed
    till "before all" hook for "sells": failed setup test/hooks.test.js:3
    door opens: passed
    door "after all" hook for "opens": failed teardown test/hooks.test.js:9`,
  "tap/tape": `
    adds: failed test/calc.test.js:4
    pairs: failed test/calc.test.js:7
    is green: passed
    divides: skipped
    throws: failed test/calc.test.js:11`,
  "tap/ava": `
    calc › divides: skipped test/calc.test.js
    calc › rounds: skipped test/calc.test.js
    calc › adds: failed test/calc.test.js
    calc › pairs: failed test/calc.test.js
    calc › is green: passed test/calc.test.js
    hooks › before hook: failed setup test/hooks.test.js:3
    broken.js:2: failed setup broken.js:2
    test/load.test.js exited with a non-zero exit code: 1: failed setup test/load.test.js`,
  "tap/tap": `
    test/calc.test.js > adds > should be equal: failed test/calc.test.js:4
    test/calc.test.js > pairs > should be equivalent: failed test/calc.test.js:7
    test/calc.test.js > is green > (unnamed test): passed test/calc.test.js
    test/calc.test.js > divides: skipped test/calc.test.js
    test/calc.test.js > rounds: skipped test/calc.test.js
    test/load.test.js: failed setup test/load.test.js
    test/plain.test.js > should be equal: passed failed test/plain.test.js:3`,
  "go/go": `
    example.test/shop/broken > [build failed]: failed setup broken/broken.go:3
    example.test/shop/calc > TestAdds: failed calc/calc_test.go:8
    example.test/shop/calc > TestRows/plus_0: passed calc/calc_test.go
    example.test/shop/calc > TestRows/plus_0#01: passed calc/calc_test.go
    example.test/shop/calc > TestRows/plus_1: failed calc/calc_test.go:16
    example.test/shop/calc > TestRows: failed calc/calc_test.go:16
    example.test/shop/calc > TestSilent: failed calc/calc_test.go
    example.test/shop/calc > TestDivides: skipped calc/calc_test.go
    example.test/shop/calc > TestPrints: passed calc/calc_test.go
    example.test/shop/exits > TestPasses: passed exits/exits_test.go
    example.test/shop/exits > TestExits: failed exits/exits_test.go
    example.test/shop/exits > [crashed]: failed setup exits/exits_test.go
    example.test/shop/main > TestMain: failed setup main/main_test.go
    example.test/shop/panics > TestPasses: passed panics/panics_test.go
    example.test/shop/panics > TestPanics: failed panics/panics_test.go:8
    example.test/shop/panics > [crashed]: failed setup panics/panics_test.go`,
  "go/go-timeout": `
    example.test/shop/hangs > TestPasses: passed hangs/hangs_test.go
    example.test/shop/hangs > TestHangs: failed hangs/hangs_test.go:8
    example.test/shop/hangs > [crashed]: failed setup hangs/hangs_test.go`,
  "go/go-count": `
    example.test/shop/calc > TestSettles: passed failed calc/calc_test.go:7
    example.test/shop/calc > TestAdds: failed failed calc/calc_test.go:13
    example.test/shop/calc > TestPasses: passed passed calc/calc_test.go`,
  "go/gotestsum": `
    example.test/shop/calc > TestPasses: passed calc/calc_test.go
    example.test/shop/calc > TestSettles: passed flaky calc/calc_test.go
    example.test/shop/calc > TestAdds: failed calc/calc_test.go:13`,
  "junit/gotestsum": `
    example.test/shop/calc > TestAdds: failed calc/calc_test.go:13
    example.test/shop/calc > TestPasses: passed calc/calc_test.go
    example.test/shop/calc > TestSettles: passed flaky calc/calc_test.go`,
  "junit/surefire": `
    shop.CalcTest > passes: passed src/test/java/shop/CalcTest.java
    shop.CalcTest > adds: failed src/test/java/shop/CalcTest.java:9
    shop.CalcTest > divides: skipped src/test/java/shop/CalcTest.java
    shop.CalcTest > settles: passed flaky src/test/java/shop/CalcTest.java
    shop.TillTest > shop.TillTest: failed setup src/test/java/shop/TillTest.java:7`,
  "junit/pytest": `
    pytest > tests.test_load: failed setup tests/test_load.py:1
    pytest > tests.test_calc > test_adds: failed tests/test_calc.py:5
    pytest > tests.test_calc.TestPair > test_pairs: failed tests/test_calc.py:9
    pytest > tests.test_calc > test_rows[row0]: passed tests/test_calc.py
    pytest > tests.test_calc > test_rows[row1]: passed tests/test_calc.py
    pytest > tests.test_calc > test_divides: skipped tests/test_calc.py
    pytest > tests.test_calc > test_rounds: skipped tests/test_calc.py
    pytest > tests.test_calc > test_sells: failed tests/test_calc.py:25
    pytest > tests.test_calc > test_opens: failed tests/test_calc.py:36`,
  "junit/pytest-reruns": `
    pytest > test_retry > test_settles: passed flaky test_retry.py
    pytest > test_retry > test_fails: failed test_retry.py:8
    pytest > test_retry > test_passes: passed test_retry.py`,
  "libtest/cargo": `
    calc > rows::works: passed calc/src/rows.rs
    calc > tests::adds: failed calc/src/lib.rs:16
    calc > tests::divides: skipped calc/src/lib.rs
    calc > tests::refuses: failed calc/src/lib.rs:25
    calc > tests::returns: failed calc/src/lib.rs
    calc > works: passed calc/src/lib.rs
    tests/crash.rs > a: passed calc/tests/crash.rs
    tests/crash.rs > b: failed calc/tests/crash.rs
    tests/crash.rs > [crashed]: failed setup calc/tests/crash.rs
    the_till > works: failed the-till/src/lib.rs:3
    calc/src/lib.rs - add: failed calc/src/lib.rs:3`,
  "libtest/cargo-broken": `
    [build failed]: failed setup the-till/src/lib.rs:5`,
};

describe.each(Object.entries(TESTS))("%s", (name, tests) => {
  test("each test has its status and its place", async () => {
    expect(outlineOf(await read(name)).sort()).toEqual(tests.trim().split(/\n\s*/).sort());
  });

  test("a byte order mark, CRLF and a package manager's lines change nothing", async () => {
    const text = `\ufeff\n> shop@1 test\n\n${recording(name)}\nDone in 1s\n`.replaceAll("\n", "\r\n");
    expect(await read(name, text)).toEqual(await read(name));
  });

  test("cut off at any point, it is invalid, or still has a failure, or has fewer tests", async () => {
    const [whole, { size }] = [recording(name), await read(name)];
    for (let end = 0; end < whole.length; end += Math.ceil(whole.length / 40)) {
      const results = await read(name, whole.slice(0, end)).catch((error) => error.name);
      if (results === "InvalidReport") continue;
      expect(results.size < size || [...results.values()].some(({ failed }) => failed > 0)).toBe(true);
    }
  });
});

test.each([
  ["tap/node", "pairs", "    left: 1,\n+   right: 3\n-   right: 2\n  }"],
  ["junit/node", "pairs", "    left: 1,\n+   right: 3\n-   right: 2\n  }"],
  ["jest/jest", "pairs", '    "left": 1,\n-   "right": 2,\n+   "right": 3,\n  }'],
  ["junit/jest", "pairs", '    "left": 1,\n-   "right": 2,\n+   "right": 3,\n  }'],
  ["junit/vitest", "pairs", '    "left": 1,\n-   "right": 2,\n+   "right": 3,\n  }'],
  ["tap/vitest", "adds", "\nexpected: 5\nactual: -1"],
  ["jest/vitest", "adds", "expected -1 to be 5 // Object.is equality"],
  ["junit/mocha", "pairs", '      -  "right": 3\n      +  "right": 2\n       }'],
  ["tap/mocha", "pairs", "    left: 1,\n+   right: 3\n-   right: 2\n  }"],
  ["tap/tape", "pairs", "\nexpected: { left: 1, right: 2 }\nactual: { left: 1, right: 3 }"],
  ["tap/ava", "pairs", "    left: 1,\n-   right: 3,\n+   right: 2,\n  }"],
  ["tap/tap", "equivalent", ' Object {\n-  "right": 2,\n+  "right": 3,\n }'],
  ["junit/pytest", "test_adds", "assert -1 == 5\n +  where -1 = add(2, 3)"],
  ["go/go", "TestAdds", "Add() differs:\n    -5\n    +-1"],
  ["go/go-timeout", "TestHangs", "timed out after 1s\n\trunning tests:\n\t\tTestHangs (1s)"],
  ["junit/gotestsum", "TestAdds", "calc_test.go:13: wrong sum"],
  ["libtest/cargo", "adds", "failed\n  left: -1\n right: 5"],
  ["libtest/cargo", "- add", "failed\n  left: -1\n right: 5"],
  ["junit/surefire", "adds", "expected:<5> but was:<-1>"],
])("in %s, the excerpt of %s ends in its diff, with no stack", async (name, title, diff) => {
  const { excerpt } = await testOf(name, title);
  expect(excerpt.slice(-diff.length)).toBe(diff);
  expect(isBuildFailure(excerpt)).toBe(false);
});

test.each([
  ["tap/node", "load.test.js", /^SyntaxError: .* \(broken.js:2\)$/],
  ["jest/jest", "load.test.js", /^SyntaxError: .* \(broken.js:2\)$/],
  ["junit/jest", "load.test.js", /^SyntaxError: .* \(broken.js:2\)$/],
  ["junit/vitest", "load.test.mjs", /Identifier expected.* \(broken.js:2\)$/],
  ["tap/vitest", "load.test.mjs", /Identifier expected.* \(broken.js:2\)$/],
  ["jest/vitest", "load.test.mjs", /Identifier expected.* \(broken.js:2\)$/],
  ["tap/ava", "broken.js:2", /^SyntaxError: /],
  ["junit/pytest", "test_load", /^SyntaxError: .* \(broken.py:2\)$/],
  ["go/go", "[build failed]", /^broken\/broken.go:3:5: syntax error/],
  ["libtest/cargo-broken", "[build failed]", /^error: expected identifier.* \(the-till\/src\/lib.rs:5\)$/],
])("in %s, the stand-in %s names the syntax error and its line", async (name, title, cause) => {
  const { message, excerpt } = await testOf(name, title);
  expect(message).toMatch(cause);
  expect(isBuildFailure(excerpt)).toBe(true);
});

test.each(["junit/mocha", "tap/node", "go/go", "libtest/cargo", "jest/jest"])(
  "%s in UTF-16 is named as that",
  async (name) => {
    const text = Buffer.from(`\ufeff${recording(name)}`, "utf16le").toString();
    await expect(read(name, text)).rejects.toThrow("is UTF-16");
  },
);
