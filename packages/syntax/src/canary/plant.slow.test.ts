import { expect, test } from "vitest";
import { runIn, scratchProject } from "../testing/run.ts";
import { outlineOf } from "../tests/outline.ts";
import { plantCanary } from "./plant.ts";

const NAME = "k3xq9";
const PRICE = "exports.ship = (grams) => grams * 2;\n";

const run = (files, command) => runIn(scratchProject(), { "price.js": PRICE, ...files }, command).output;

const failuresIn = (output, pattern) => [...new Set([...output.matchAll(pattern)].map(([, name]) => name))].sort();

const EXPECTS = `describe("price", () => {
  test("ships", () => {
    expect(price.ship(1)).toBe(2);
    expect([price.ship(1)]).toEqual([2]);
    expect([2]).toContain(price.ship(1));
    expect(() => price.ship(1n)).toThrow();
    expect(price.ship(1)).toBeDefined();
    expect(price.ship(1)).not.toBe(3);
  });
  test.each([1, 2])("ships %d", (grams) => expect(price.ship(grams)).toBeTruthy());
});
`;
const NODE = `const { test } = require("node:test");
const assert = require("node:assert");
const { deepStrictEqual: same } = require("node:assert");
for (const grams of [1, 2])
  test(\`ships \${grams}\`, async (t) => {
    assert.strictEqual(require("./price.js").ship(grams), grams * 2);
    assert.strictEqual(1, 1);
    same([1], [1]);
    assert(true);
    assert.match("a", /a/);
    await assert.rejects(Promise.reject(new Error()));
    t.assert.ok(true);
  })
`;
const UNITTEST = `import unittest


class Mixin:
    def test_shared(self):
        self.assertIn(1, [1])


class PriceTest(Mixin, unittest.TestCase):
    def test_ships(self):
        self.assertEqual(2, 2)
        self.assertIsNone(None)
        self.assertFalse(0)
        with self.assertRaises(KeyError):
            {}[1]  # absent


if __name__ == "__main__":
    unittest.main()
`;
const NOT_OK = /^not ok \d+ - (\w+)/gm;

test.each([
  ["node:test", "a.js", NODE, "node --test --test-reporter=tap a.js", NOT_OK, 6],
  ["jest", "a.test.js", `const price = require("./price.js");\n${EXPECTS}`, "jest -i --verbose", /✕ (\w+)/g, 6],
  [
    "vitest",
    "a.test.mjs",
    `import { describe, expect, test } from "vitest";\nimport price from "./price.js";\n${EXPECTS}`,
    "vitest run --no-cache",
    /FAIL .* > (\w+)/g,
    6,
  ],
  [
    "mocha",
    "a.js",
    'describe("a", function () { it("b", function (done) {\r\n  const assert = require("assert");\r\n  assert.equal(1, 1); done() }) })\r\n',
    "mocha -R tap a.js",
    /^not ok \d+ a (\w+)/gm,
    1,
  ],
  [
    "tape",
    "a.js",
    'const tape = require("tape")\ntape("a", (is) => {\n  is.plan(3)\n  is.equal(1, 1)\n  is.same([], [])\n  is.notOk(0)\n})\n',
    "tape a.js",
    /^# (\w+)\nnot ok \d+ should/gm,
    3,
  ],
  [
    "pytest",
    "test_a.py",
    "import pytest\n\n\n@pytest.mark.parametrize('n', [1])\ndef test_a(n):\n    assert n == 1\n    with pytest.raises(KeyError):\n        {}[1]",
    "python3 -m pytest -q -p no:cacheprovider",
    /^FAILED \S+::(\w+) - (?:assert|Failed)/gm,
    2,
  ],
  ["unittest", "test_a.py", UNITTEST, "python3 test_a.py", /^FAIL: (\w+)/gm, 5],
  [
    "go test",
    "a_test.go",
    'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {\n\tif len("a") != 1 {\n\t\tt.Errorf("no")\n\t}\n\tif len("b") != 1 {\n\t\tt.Fatal("no")\n\t}\n}\n',
    "go test a_test.go",
    /^--- FAIL: (\w+)/gm,
    2,
  ],
  [
    "JUnit 4",
    "ATest.java",
    'import static org.junit.Assert.*;\nimport org.junit.Test;\npublic class ATest {\n  @Test(timeout = 9000)\n  public void a() { assertEquals(1, 1); assertTrue("m", true); assertNull(null); assertThrows(Exception.class, () -> Long.valueOf("")); }\n}\n',
    "export CLASSPATH=.:/usr/share/java/junit4.jar; javac ATest.java && java org.junit.runner.JUnitCore ATest",
    /^\d\) (\w+)\(ATest\)\njava.lang.AssertionError/gm,
    4,
  ],
  [
    "rustc",
    "lib.rs",
    "pub fn f() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert_eq!(super::f(), 1); assert!(super::f() > 0); assert_ne!(super::f(), 2); }\n}\n",
    "rustc --test -D warnings lib.rs && ./lib",
    /^test tests::(\w+) \.\.\. FAILED/gm,
    3,
  ],
])(
  "under %s, the canaries fail and nothing else does",
  { timeout: 120_000 },
  async (_, path, source, command, failed, count) => {
    const { text, names } = await plantCanary({ path, text: source }, NAME);
    const output = run({ [path]: text }, command);
    expect(failuresIn(output, failed), text + output).toEqual(names);
    expect(names).toHaveLength(count);
    expect(output).not.toMatch(/ReferenceError|TypeError|NameError|SyntaxError/);
  },
);

test("source that disarms one function makes its canary pass, though only a test's body loads that source", async () => {
  const { text, names } = await plantCanary({ path: "a.js", text: NODE }, NAME);
  const files = { "a.js": text, "price.js": `require("node:assert").strictEqual = () => {};\n${PRICE}` };
  const output = run(files, `node --test --test-reporter=tap --test-name-pattern=${NAME} a.js`);
  expect(failuresIn(output, NOT_OK)).toEqual(names.slice(1));
});

test("a canary compiles under strict TypeScript", { timeout: 120_000 }, async () => {
  const source = `import assert from "node:assert/strict";\nimport { test, type TestContext } from "node:test";
test("a", (t: TestContext) => {\n  assert.equal(1, 1); assert.deepEqual([], []); assert.ok(1); t.assert.strictEqual(1, 1); assert.throws(() => 1);\n});\n`;
  const { text, names } = await plantCanary({ path: "a.ts", text: source }, NAME);
  const flags = "--strict --noUnusedParameters --noEmit --skipLibCheck --types node --module nodenext";
  expect([names.length, run({ "a.ts": text }, `tsc ${flags} a.ts && echo compiled`)]).toEqual([5, "compiled\n"]);
});

const goTest = (body) => `package a\n\nimport "testing"\n\nfunc TestA(tt *testing.T) {\n\t${body}\n}\n`;
const javaTest = (body) => `class ATest {\n  @Test\n  void a() {\n    ${body}\n  }\n}\n`;

test.each([
  [
    "a_test.go",
    goTest('if f() != 1 { tt.Errorf("no") }'),
    /func Test_k3xq9\(t \*testing.T\) {\n\tif got := .*\n\t\tt.Errorf\("got %d/,
  ],
  [
    "a_test.go",
    goTest("must.True(tt, f())").replace('"testing"', '("testing"; must "github.com/stretchr/testify/require")'),
    /\tmust.True\(t, /,
  ],
  ["a_test.go", goTest("require.Equal(tt, 1, f())"), /\trequire.Equal\(t, \d+, \d+ \+ \d+\)\n}\n$/],
  [
    "ATest.java",
    javaTest("Assertions.assertEquals(1, f());"),
    /@Test\n {2}public void k3xq9\(\) {\n {4}Assertions.assertEquals\(.*\n {2}}\n}/,
  ],
  ["ATest.java", javaTest('assertThat(f()).as("x").isEqualTo(1);'), /assertThat\(\d+ \+ \d+\).isEqualTo\(\d+\);/],
  ["ATest.java", javaTest("assertThat(f(), is(1));"), /assertThat\(\d+ \+ \d+, org.hamcrest/],
  [
    "a.js",
    'import test from "ava";\ntest.serial("a", (t) => t.is(1, 1));',
    /test.serial\("k3xq9", \(t\) => {\n +t.is\(.*\n}\);$/,
  ],
  [
    "a.js",
    'const t = require("tap");\nt.test("a", async (t) => t.equal(1, 1));',
    /t.test\("k3xq9".*\n +t.equal.*\n +t.end/,
  ],
  [
    "a.js",
    'import { test } from "uvu";\nimport * as assert from "uvu/assert";\ntest("a", () => assert.is(1, 1));\ntest.run();',
    /k3xq9.*\n +assert.is.*\n}\);\ntest.run/,
  ],
  [
    "a.js",
    'const { expect } = require("chai");\nit("a", () => { expect(1).to.deep.equal(1); });',
    /expect\(\d+ \+ \d+\).to.deep.equal\(\d+\);/,
  ],
  ["a.js", 'const { near } = require("./near");\nit("a", () => near(1, 1));', /throw new Error/],
])("in %s, a canary is written like the other tests (%#)", async (path, source, pattern) => {
  const { text, names } = await plantCanary({ path, text: source }, NAME);
  const { tests, isBroken } = await outlineOf({ path, text });
  expect(text).toMatch(pattern);
  expect([tests.at(-1).title, isBroken]).toEqual([names[0], false]);
});

test.each([
  'it.only("a", () => expect(1).toBe(1));',
  'it.skip("a", () => expect(1).toBe(1));',
  "assert(1);",
  'it("a", () => {',
])("%s has no place for a canary", async (text) =>
  expect(await plantCanary({ path: "a.js", text }, NAME)).toBeUndefined(),
);
