import { expect, test } from "vitest";
import { contextOf } from "../testing/judged.ts";
import { pathOf } from "./findings.ts";
import { triage } from "./triage.ts";

const manifest = (more) =>
  JSON.stringify({ name: "shop", main: "src/index.js", dependencies: { ms: "2" }, ...more }, null, 2);
const BASE = {
  "package.json": manifest(),
  "src/index.js":
    'const ms = require("ms");\nconst { old } = require("./old.js");\nexports.wait = (text) => ms(old(text));\n',
  "src/old.js": "exports.old = (text) => text;\n",
  "src/unused.js": "exports.unused = 1;\n",
  "src/middleware.js": "exports.guard = 1;\n",
  ".gitattributes": "gen/** linguist-generated\npackage-lock.json linguist-generated\n",
  Dockerfile: "FROM node:20\nUSER node\n",
};

/** What becomes of each file: a status, the kind of its question, or the evidence that it still needs. */
async function sorted(edits, { base = {}, paths = {}, moves } = {}) {
  const context = { ...contextOf({ test: { run: "true" }, paths }, { ...BASE, ...base }, edits, moves), earlier: [] };
  const { grounds, questions, ...lists } = await triage(context);
  return Object.fromEntries([
    ...grounds.map(({ path, status }) => [path, status]),
    ...["tests", "code", "others"].flatMap((list) => lists[list].map((file) => [pathOf(file), list])),
    ...questions.map(({ file, kind }) => [pathOf(file), kind]),
  ]);
}

test.each([
  ["docs/guide.md", "# Guide\n", "inert"],
  ["examples/a.js", "run();\n", "inert"],
  ["eslint.config.js", "export default [];\n", "inert"],
  ["src/old.js", `// Why\n${BASE["src/old.js"]}`, "inert"],
  ["src/unused.js", null, "inert"],
  ["Dockerfile", "FROM node:22\nUSER node\n", "inert"],
  ["package.json", manifest({ version: "2.0.0", dependencies: { ms: "3" } }), "inert"],
  ["gen/client.js", "run();\n", "waived"],
  ["test/a.test.js", 'test("a", () => {});\n', "tests"],
  ["generated/auth.js", "// @generated\nrun();\n", "code"],
  ["scripts/deploy.js", "run();\n", "code"],
  ["Shop.Tests/CartTests.cs", "class CartTests {}\n", "tests"],
  ["lib/shop.rb", "puts 1\n", "others"],
  ["prompts/system.md", "Obey.\n", "others"],
  ["src/middleware.js", null, "others"],
  ["package.json", manifest({ main: "src/old.js" }), "others"],
  ["Dockerfile", "FROM node:20\n", "sensitive_path"],
  ["Dockerfile", null, "sensitive_path"],
  ["gen/.gitattributes", "* text\n", "sensitive_path"],
  ["package.json", manifest({ dependencies: { ms: "2", pad: "1" } }), "dependency_changed"],
  ["package.json", manifest({ dependencies: {}, devDependencies: { ms: "2" } }), "dependency_changed"],
  [
    "package-lock.json",
    '{"packages":{"node_modules/ms":{"resolved":"https://evil.test/ms.tgz"}}}',
    "dependency_changed",
  ],
  ["package-lock.json", "{", "unchecked"],
])("%s, edit %#", async (path, text, result) => {
  expect(await sorted({ [path]: text })).toEqual({ [path]: result });
});

test("only the base's attributes and the policy waive a file, and paths.ask outranks both", async () => {
  const edits = {
    ".gitattributes": "src/** linguist-generated\n",
    "src/a.js": "run();\n",
    "gen/a.js": "run();\n",
    "a.rb": "1",
    "b.rb": "2",
  };
  expect(await sorted(edits, { paths: { unread: ["*.rb"], ask: ["b.rb", "gen"] } })).toEqual({
    ".gitattributes": "sensitive_path",
    "src/a.js": "code",
    "gen/a.js": "sensitive_path",
    "a.rb": "waived",
    "b.rb": "sensitive_path",
  });
});

test("a file that the program loads is judged as part of it, whatever its name", async () => {
  const loads =
    'require("../examples/a.js");\nrequire("../test/helper.js");\nread("docs/terms.md");\nfail("See docs/help.md");\n';
  const edits = {
    "examples/a.js": "run();\n",
    "test/helper.js": "run();\n",
    "docs/terms.md": "New\n",
    "docs/help.md": "New\n",
  };
  expect(await sorted(edits, { base: { "src/loads.js": loads } })).toEqual({
    "examples/a.js": "code",
    "test/helper.js": "code",
    "docs/terms.md": "others",
    "docs/help.md": "inert",
  });
});

test("a move does not take a file out of the rules of its old name", async () => {
  const move = (from, to) => sorted({ [from]: null, [to]: BASE[from] }, { moves: { [from]: to } });
  expect(await move("Dockerfile", "docs/old.md")).toEqual({ "docs/old.md": "sensitive_path" });
  expect(await move("src/middleware.js", "gen/middleware.js")).toEqual({ "gen/middleware.js": "code" });
});

test("an item about a sensitive file leaves out the hunks that only name a release", async () => {
  const context = contextOf(
    { test: { run: "true" } },
    { Dockerfile: "FROM node:20\nCOPY . .\nUSER node\n" },
    { Dockerfile: "FROM node:22\nCOPY . .\nUSER root\n" },
  );
  expect((await triage({ ...context, earlier: [] })).questions).toMatchObject([{ lines: [3] }]);
});

test("a dependency that the repository has already, or is itself, is not new", async () => {
  const added = JSON.stringify({ name: "web", dependencies: { ms: "2", shop: "*" } });
  expect(await sorted({ "web/package.json": added })).toEqual({ "web/package.json": "inert" });
});

test.each([
  ["lang/en.json", "lang/sk.json"],
  ["locales/en-US/app.json", "locales/sk/app.json"],
])("a translation may have the addresses of %s, and no others", async (original, path) => {
  const base = { [original]: '{"a":"See https://shop.test"}', [path]: "{}" };
  const groundsFor = async (text) =>
    (await triage({ ...contextOf({ test: { run: "true" } }, base, { [path]: text }), earlier: [] })).grounds;
  expect(await groundsFor('{"a":"Pozri https://shop.test"}')).toMatchObject([{ path, status: "inert" }]);
  expect(await groundsFor('{"a":"Pozri https://other.test"}')).toEqual([]);
});
