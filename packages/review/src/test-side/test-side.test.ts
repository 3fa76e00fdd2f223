import { expect, test } from "vitest";
import { contextOf } from "../testing/judged.ts";
import { restoreTestSide } from "./restore.ts";

const POLICY = { version: 2, test: { run: "true" } };
const testing = (...paths) =>
  `${paths.map((path, index) => `const m${index} = require("${path}");`).join("\n")}\ntest("t", () => assert.ok(m0));`;
const ASSERTS = 'const assert = require("node:assert");\nexports.f = (a) => assert.ok(a);';

async function isTestSide(path, files) {
  const { testSide } = contextOf(POLICY, files, { [path]: `${files[path]}\n` });
  return (await testSide.split()).tests.length === 1;
}

test.each([
  ["src/a.spec.ts", {}],
  ["pkg/a_test.go", {}],
  ["web/__snapshots__/a.js.snap", {}],
  ["tools/check.js", { "tools/check.js": ASSERTS, "a.js": "", "test/b.js": testing("../a.js", "../tools/check.js") }],
  ["test-utils/make.js", { "test/b.js": testing("../test-utils/make.js") }],
  ["golden/out.txt", { "test/b.js": testing("golden/out.txt") }],
  ["cases/one.json", { "test/b.js": 'for (const name of readdirSync("cases")) test(name, () => {});' }],
])("%s is on the test side", async (path, files) => {
  expect(await isTestSide(path, { [path]: "", ...files })).toBe(true);
});

test.each([
  ["src/a.js", { "src/a.js": ASSERTS, "test/b.js": testing("../src/a.js") }],
  [
    "till.py",
    { "till.py": "def f(a):\n    assert a > 0\n", "tests/test_it.py": "import till\ndef test_f():\n    till.f(1)\n" },
  ],
  ["tools/check.js", { "tools/check.js": ASSERTS, "main.js": 'require("./tools/check.js");' }],
  ["src/testing/clock.js", { "src/main.js": 'require("./testing/clock.js");' }],
  ["rates.json", { "main.js": 'require("./rates.json");', "test/b.js": testing("../rates.json") }],
  ["bin/run.sh", { "test/b.js": testing("bin/run.sh") }],
  ["README.md", { "test/b.js": testing("README.md") }],
])("%s is not", async (path, files) => {
  expect(await isTestSide(path, { [path]: "", ...files })).toBe(false);
});

test("the tests that load a module are found through other modules and through an index", async () => {
  const files = {
    "lib/deep.js": "",
    "index.js": 'require("./lib/deep");',
    "test/all.js": testing(".."),
    "test/other.js": testing("node:fs"),
  };
  expect(await contextOf(POLICY, files, {}).testSide.importers.head.testsLoading("lib/deep.js")).toEqual([
    "test/all.js",
  ]);
});

test("tests that others inherit are found in the files that inherit them", async () => {
  const files = {
    "tests/shared.py": "class Shared:\n    def test_clear(self):\n        assert self.kind()\n",
    "tests/test_fifo.py": "from tests.shared import Shared\n\n\ndef test_order():\n    assert Shared\n",
  };
  const { importers } = contextOf(POLICY, files, {}).testSide;
  expect(await importers.head.testsLoading("tests/shared.py")).toContain("tests/test_fifo.py");
});

async function restored(...trees) {
  const { change, testSide } = contextOf(POLICY, ...trees);
  const { edits } = await restoreTestSide(change, await testSide.split());
  return Object.fromEntries([...edits].map(([path, edit]) => [path, edit?.bytes.toString()]));
}

test("Rust's new code gets the base's test module", async () => {
  const lib = (value, wanted) => ({
    "src/lib.rs": `fn f() -> u8 { ${value} }\n#[cfg(test)]\nmod tests { #[test] fn t() { assert_eq!(super::f(), ${wanted}); } }\n`,
  });
  expect((await restored(lib(1, 1), lib(2, 2)))["src/lib.rs"]).toMatch(/u8 \{ 2 \}[\s\S]*f\(\), 1\)/);
  expect(await restored(lib(1, 1), lib(2, 1))).toEqual({});
});

test("a Go package's old tests move with it", async () => {
  const files = (name, wanted) => ({
    [`${name}/a.go`]: `package ${name}\n`,
    [`${name}/a_test.go`]: `package ${name}\nvar wanted = ${wanted}\n`,
  });
  const moves = { "old/a.go": "next/a.go", "old/a_test.go": "next/a_test.go" };
  expect(await restored(files("old", 1), files("next", 2), moves)).toEqual({
    "old/a_test.go": undefined,
    "next/a_test.go": "package next\nvar wanted = 1\n",
  });
});
