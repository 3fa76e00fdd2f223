import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { createChange, createFixture } from "../testing/fixture.ts";

const ESBUILD = realpathSync(
  createRequire(import.meta.url).resolve(`@esbuild/${process.platform}-${process.arch}/bin/esbuild`),
);
const JUNIT = "/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar";
const GO_CACHE = 'export GOCACHE="$PWD/.cache"';
const NODE_TEST = 'const test = require("node:test");\nconst assert = require("node:assert");\n';

/**
 * In each language: the policy, and the files for a fee. With `large`, there is also a function that tells a large
 * amount, and its test, which does not try the boundary.
 */
const LANGUAGES = {
  JavaScript: [
    { test: { run: "node --test --test-reporter=tap fee.test.js", report: { format: "tap" } } },
    (fee, large) => ({
      "fee.js": `exports.FEE = ${fee};\n${large && "exports.large = (cents) => cents >= 100;\n"}`,
      "fee.test.js": `${NODE_TEST}const fee = require("./fee.js");\ntest("fee", () => assert.equal(fee.FEE, ${fee}));\n${large && 'test("large", () => assert.ok(fee.large(500)));\n'}`,
    }),
  ],
  TypeScript: [
    {
      steps: { build: { run: `${ESBUILD} fee.test.ts --bundle --platform=node --outfile=out.js` } },
      test: { run: "node --test --test-reporter=tap out.js", report: { format: "tap" }, needs: ["build"] },
    },
    (fee, large) => ({
      "fee.ts": `export const FEE: number = ${fee};\n${large && "export const large = (cents: number): boolean => cents >= 100;\n"}`,
      "fee.test.ts": `${NODE_TEST}import * as fee from "./fee";\ntest("fee", () => assert.equal(fee.FEE, ${fee}));\n${large && 'test("large", () => assert.ok(fee.large(500)));\n'}`,
    }),
  ],
  Python: [
    { test: { run: "pytest --junitxml=r.xml", report: { format: "junit", path: "r.xml" } } },
    (fee, large) => ({
      "fee.py": `FEE = ${fee}\n${large && "def large(cents):\n    return cents >= 100\n"}`,
      "test_fee.py": `import fee\ndef test_fee():\n    assert fee.FEE == ${fee}\n${large && "def test_large():\n    assert fee.large(500)\n"}`,
    }),
  ],
  Go: [
    {
      bootstrap: { run: `${GO_CACHE}; go build testing/...`, inputs: [] },
      test: { run: `${GO_CACHE}; go test -json -vet=off .`, report: { format: "go" } },
    },
    (fee, large) => ({
      "go.mod": "module fee\n",
      "fee.go": `package fee\nconst Fee = ${fee}\n${large && "func Large(cents int) bool { return cents >= 100 }\n"}`,
      "fee_test.go": `package fee\nimport "testing"\nfunc TestFee(t *testing.T) { if Fee != ${fee} { t.Fatal(Fee) } }\n${large && "func TestLarge(t *testing.T) { if !Large(500) { t.Fatal() } }\n"}`,
    }),
  ],
  Rust: [
    { test: { run: "rustc --test lib.rs && ./lib", report: { format: "libtest" } } },
    (fee, large) => ({
      "lib.rs": `const FEE: u32 = ${fee};\n${large && "fn large(cents: u32) -> bool { cents >= 100 }\n"}#[cfg(test)]\nmod tests {\n#[test]\nfn fee() { assert_eq!(super::FEE, ${fee}); }\n${large && "#[test]\nfn large() { assert!(super::large(500)); }\n"}}\n`,
    }),
  ],
  Java: [
    { test: { run: `javac -cp ${JUNIT} *.java && java -cp ${JUNIT}:. org.junit.runner.JUnitCore FeeTest` } },
    (fee, large) => ({
      "Fee.java": `class Fee {\nstatic int FEE = ${fee};\n${large && "static boolean large(int cents) { return cents >= 100; }\n"}}\n`,
      "FeeTest.java": `import org.junit.*;\npublic class FeeTest {\n@Test public void fee() { Assert.assertEquals(${fee}, Fee.FEE); }\n${large && "@Test public void large() { Assert.assertTrue(Fee.large(500)); }\n"}}\n`,
    }),
  ],
};

test.each(Object.entries(LANGUAGES))(
  "in %s an edited expectation is asked about, one mutant is caught and one survives",
  { timeout: 600_000 },
  async (_language, [sections, filesOf]) => {
    const { task } = createChange(filesOf(7, true), filesOf(5, ""));
    const policy = { strength: { mutants: 2, canary: false, compare: false }, ...sections };
    const { review } = createFixture({ env: { VETO_SANDBOX_MOUNTS: dirname(ESBUILD) } });
    const { signoff, strength } = await review({ ...task, policy });
    expect(signoff.needed).toMatchObject([
      { kind: "expectation_changed", excerpt: expect.stringMatching(/^-.*5.*\n\+.*7/m) },
    ]);
    expect(strength).toMatchObject({
      mutants: 2,
      caught: 1,
      unbuilt: 0,
      survivors: [{ to: expect.stringContaining("> 100") }],
    });
  },
);
