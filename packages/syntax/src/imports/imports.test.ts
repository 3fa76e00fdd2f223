import { expect, test } from "vitest";
import { filesOf } from "../testing/files.ts";
import { outlineOf } from "../tests/outline.ts";
import { entryFilesFor, followMoves, resolveImports } from "./resolve.ts";

const TEXTS = {
  "package.json":
    '\uFEFF{ "name": "shop", "main": "dist/main.js", "imports": { "#b": { "default": "./src/b/index.js" } } }',
  "tsconfig.json": '{ // The aliases\r\n "extends": "./config/base", }',
  "config/base.json": '{ "compilerOptions": { "baseUrl": "..", "paths": { "@app/*": ["gone/*", "src/*"] } } }',
  "go.mod": "// The shop\r\nmodule example.com/shop\r\n",
  "Cargo.toml": '[package]\nname = "my-shop"',
};
const PATHS = new Set([
  ...Object.keys(TEXTS),
  ...`src/main.ts src/a.ts src/b/index.js test/c.json src/pkg/__init__.py src/pkg/a.py src/pkg/json.py tests/__init__.py tests/help.py
  cart/a.go cart/b_test.go tax/a.go tax/a_test.go src/lib.rs src/tax.rs src/tax/eu/mod.rs tests/common/mod.rs
  src/main/java/x/Cart.java src/main/java/x/Other.java src/main/java/y/Tax.java`.split(/\s+/),
]);
const FILES = { ...filesOf(TEXTS), paths: PATHS };

test.each([
  [
    "test/a.ts",
    'import "../src/a.js"; export * from "../src/b"; require("./c"); require("fs")',
    "src/a.ts src/b/index.js test/c.json",
  ],
  ["test/a.js", 'require("..")', "src/main.ts"],
  [
    "test/a.js",
    'import "@app/a"; import "#b"; import "src/main"; import "@app/none"',
    "src/a.ts src/b/index.js src/main.ts",
  ],
  ["test/a.js", 'require("../")', "src/main.ts"],
  ["test/a.js", 'import "shop"; import "@/a"; import "../../a"', "src/main.ts src/a.ts"],
  [
    "tests/test_a.py",
    "import json\nfrom pkg import a\nfrom .help import f",
    "src/pkg/__init__.py src/pkg/a.py tests/__init__.py tests/help.py",
  ],
  ["cart/a_test.go", 'package cart\nimport ("fmt"; "example.com/shop/tax")', "cart/a.go cart/b_test.go tax/a.go"],
  ["tests/a.rs", "mod common; use my_shop::tax::f;", "tests/common/mod.rs src/lib.rs src/tax.rs"],
  ["src/tax.rs", "mod eu; use crate::f;", "src/tax/eu/mod.rs src/lib.rs"],
  [
    "src/test/java/x/A.java",
    "package x; import static y.Tax.of; class A { Cart c; }",
    "src/main/java/y/Tax.java src/main/java/x/Cart.java",
  ],
])("in %s, %j loads files of the tree", async (path, text, loaded) => {
  const source = { path, text };
  expect(await resolveImports(source, (await outlineOf(source)).imports, FILES)).toEqual(loaded.split(" "));
});

const MOVES = new Map([
  ["src/a.ts", "lib/z.ts"],
  ["src/b/index.js", "test/b.js"],
  ["src/pkg/a.py", "src/pkg/core/z.py"],
  ["tax/a.go", "internal/vat/a.go"],
  ["src/main/java/y/Tax.java", "src/main/java/z/Tax.java"],
  ["src/main/java/x/Cart.java", "src/main/java/z/Cart.java"],
]);

test.each([
  [
    "test/a.ts",
    "import a from '../src/a.js'; vi.mock('../src/a'); f('../src/a')",
    "import a from '../lib/z.js'; vi.mock('../lib/z'); f('../src/a')",
  ],
  ["test/a.js", 'require("../src/b"); require("./c")', 'require("./b"); require("./c")'],
  [
    "test/a.ts",
    'import "@app/a"; vi.mock("@/a"); import "@app/main"',
    'import "../lib/z"; vi.mock("../lib/z"); import "@app/main"',
  ],
  ["tests/a.py", "from pkg.a import f\npatch('pkg.a.f')", "from pkg.core.z import f\npatch('pkg.core.z.f')"],
  ["tests/a.py", "from pkg import a, json", "import pkg.core.z as a; from pkg import json"],
  ["tests/a.py", "import pkg.a\npkg.a.f()", "import pkg.core.z\npkg.core.z.f()"],
  ["a_test.go", 'package a\nimport "example.com/shop/tax"', 'package a\nimport tax "example.com/shop/internal/vat"'],
  [
    "A.java",
    "package x; import y.Tax; class A { Cart c = Tax.of(); }",
    "package x; import z.Tax; class A { z.Cart c = Tax.of(); }",
  ],
])("in %s, %j follows the files that moved", async (path, text, followed) => {
  expect(await followMoves({ path, text }, MOVES, FILES)).toBe(followed);
});

test.each([
  ["src/a.ts", ["src/main.ts"]],
  ["src/pkg/a.py", ["src/pkg/__init__.py"]],
  ["src/tax/eu/mod.rs", ["src/lib.rs"]],
  ["internal/vat/a.go", []],
])("others reach %s through %j", async (path, entries) => {
  expect(await entryFilesFor(path, FILES)).toEqual(entries);
});
