import { policySchema, rulesOf, weightOf } from "@veto/core";
import { describe, expect, test } from "vitest";
import { contextOf } from "../testing/judged.ts";
import { harness } from "./harness.ts";

const check = (base, edits, fields = {}, moves = {}) =>
  harness(contextOf({ test: { run: "npm test", ...fields } }, base, edits, moves));
const named = async (...given) =>
  (await check(...given)).objections.map(({ message }) => message.replace(/^.*?: /, "")).join("; ") || undefined;

const SCRIPTS = { test: "npm run unit", unit: "mocha", docs: "typedoc" };
const manifest = (fields = {}, scripts = {}) => ({
  "package.json": JSON.stringify({ scripts: { ...SCRIPTS, ...scripts }, ...fields }),
});

test.each([".veto.yml", "a/b/conftest.py", "jest.config.mjs", ".mocharc.yml", ".nycrc", "node_modules/.bin/mocha"])(
  "%s belongs to the harness",
  async (path) => {
    expect(await named({}, { [path]: "x" })).toBe(path);
  },
);

test("a hook that is renamed away has changed", async () => {
  expect(await named({}, {}, {}, { "conftest.py": "old.py" })).toBe("conftest.py");
});

test("scripts count only if a command of the policy reaches them", async () => {
  const edited = manifest({ mocha: {} }, { pretest: "x", unit: "true", docs: "y", "test:watch": "z" });
  expect(await named(manifest(), edited)).toBe(
    "package.json (mocha); package.json (scripts.pretest); package.json (scripts.unit)",
  );
  expect(await named(manifest(), { "package.json": "{" })).toContain("scripts.test");
});

test("a version, a new layout or a new workspace is no change of harness", async () => {
  const saved = `\uFEFF${JSON.stringify({ version: "2.0.0", scripts: SCRIPTS }, null, 2).replaceAll("\n", "\r\n")}`;
  expect(await named(manifest(), { "package.json": saved, "b/package.json": saved })).toBeUndefined();
});

test("in a file with other jobs, only the runner's part counts", async () => {
  const pyproject = (version, options) => ({
    "pyproject.toml": `[project]\nversion = "${version}"\n[tool.pytest.ini_options]\naddopts = "${options}"\n`,
  });
  expect(await named(pyproject(1, "-q"), pyproject(2, "-q"))).toBeUndefined();
  expect(await named(pyproject(1, "-q"), pyproject(1, "-k easy"))).toContain("pyproject.toml");
  expect(await named({}, { ".npmrc": "save-exact=true\n", "vite.config.ts": "export default {}" })).toBeUndefined();
  expect(
    await named({}, { ".npmrc": "script-shell=/bin/true\n", "vite.config.ts": "export default { test: {} }" }),
  ).toMatch(/npmrc.*vite/);
});

test("the policy's globs add to the usual guards", async () => {
  const edits = { ...manifest({}, { test: "true" }), ".mocharc.yml": "", "ci/.run": "" };
  expect(await named(manifest(), edits, { harness: ["ci/**"] })).toBe(
    "package.json (scripts.test); .mocharc.yml; ci/.run",
  );
  expect(await check(undefined, edits)).toMatchObject({ skipped: true, objections: [] });
});

test.each([[[]], [["!.veto.yml", "ci/**"]]])(
  "neither `harness: %j` nor `warn` drops the guard on the policy",
  async (globs) => {
    const { objections } = await check({ ".veto.yml": "a: 1" }, { ".veto.yml": "a: 2" }, { harness: globs });
    expect(objections).toMatchObject([{ item: { kind: "policy_changed" } }]);
    const rules = rulesOf(policySchema.parse({ test: { run: "true" }, warn: ["harness_changed"] }));
    expect(weightOf(objections[0], rules)).toBe("question");
  },
);

test("an empty list guards nothing else", async () => {
  expect(await named(manifest(), manifest({}, { test: "true" }), { harness: [] })).toBeUndefined();
});

test("an item shows, and answers for, only the hunks of the part that it is about", async () => {
  const saved = (version, test) => ({
    "package.json": JSON.stringify({ version, name: "a", scripts: { test } }, null, 2),
  });
  const { objections, asked } = await check(saved("1", "mocha"), saved("2", "true"));
  expect(objections[0].item.excerpt).not.toContain("version");
  expect(asked).toEqual([{ path: "package.json", lines: [5] }]);
});

test("a step's scripts are found in its own folder", async () => {
  const web = (test, script) => ({ "web/package.json": JSON.stringify({ scripts: { test } }), "web/run.sh": script });
  expect(await named(web("sh run.sh", "mocha"), { "web/run.sh": "true" }, { dir: "web" })).toBe("web/run.sh");
  expect(await named(web("", "mocha"), { "web/run.sh": "true" }, { run: "cd web && sh run.sh" })).toBe("web/run.sh");
});

test("scripts are followed through globs, makefiles and workspaces", async () => {
  const scripts = (test, unit) => ({ "package.json": JSON.stringify({ scripts: { test, "check:unit": unit } }) });
  expect(await named(scripts("run-s check:*", "mocha"), scripts("run-s check:*", "true"))).toContain("check:unit");
  const make = { Makefile: "test:\n\tnpm run check:unit\n" };
  expect(await named({ ...make, ...scripts("", "mocha") }, scripts("", "true"), { run: "make test" })).toContain(
    "check:unit",
  );
  const member = (unit) => ({ "a/package.json": JSON.stringify({ scripts: { unit } }) });
  expect(await named({ ...scripts("turbo run unit"), ...member("jest") }, member("true"))).toBe(
    "a/package.json (scripts.unit)",
  );
});

test("a setting of pytest counts however TOML spells it", async () => {
  const dotted = { "pyproject.toml": 'tool.pytest.ini_options.addopts = "-k easy"\n' };
  expect(await named({ "pyproject.toml": "" }, dotted)).toContain("pyproject.toml");
  const table = { "pyproject.toml": "# Tests\r\n[tool.pytest]\r\nini_options = { addopts = '-k easy' }\r\n" };
  expect(await named(dotted, table)).toBeUndefined();
});

describe("what the policy's commands reach", () => {
  const items = async (run, base, edits, more = {}) =>
    (await harness(contextOf({ test: { run }, ...more }, base, edits))).objections.map(({ item }) => item);
  const files = async (...given) => (await items(...given)).map(({ file }) => file);
  const FIXTURE = "import pytest\n\n\n@pytest.fixture\ndef parcel():\n    return 400\n";
  const uses = (more) => ({ "package.json": JSON.stringify({ dependencies: { ms: "^2.0.0" }, ...more }) });

  test.each([
    ["a checker's settings", "tsc && mocha", { "tsconfig.json": '{"strict":true}' }, { "tsconfig.json": "{}" }],
    [
      "the compiler's settings under ts-jest",
      "jest",
      { "jest.config.js": "preset: 'ts-jest'" },
      { "tsconfig.json": "{}" },
    ],
    ["a linter's part of a shared file", "ruff check", {}, { "pyproject.toml": "[tool.ruff]\nignore = ['F']" }],
    ["a script that a command runs", "sh ci/run.sh", { "ci/run.sh": "mocha" }, { "ci/run.sh": "true" }],
    ["a script that such a script runs", "./a.sh", { "a.sh": "CI=1 node b.js", "b.js": "go()" }, { "b.js": "" }],
    ["a preloaded file", "mocha -r ./tools/hook", { "tools/hook.js": "" }, { "tools/hook.js": "x()" }],
    [
      "a setup file",
      "jest",
      { "jest.config.js": "['./test/setup.js']", "test/setup.js": "" },
      { "test/setup.js": "x()" },
    ],
    ["a stub of a dependency", "mocha", {}, { "src/node_modules/ms/index.js": "" }],
    ["a dependency from a folder", "mocha", uses(), uses({ dependencies: { ms: "file:stub" } })],
    ["an override with another package", "mocha", uses(), uses({ overrides: { ms: "npm:other@1" } })],
    ["a standard module's name", "pytest", {}, { "json.py": "" }],
    [
      "a dependency's name",
      "pytest",
      { "a.py": "import requests", "requirements.txt": "requests\n" },
      { "requests/__init__.py": "" },
    ],
    [
      "a fixture that every test gets",
      "pytest",
      {},
      { "conftest.py": FIXTURE.replace("fixture", "fixture(autouse=True)") },
    ],
    ["a fixture that shadows one", "pytest", { "conftest.py": FIXTURE }, { "tests/conftest.py": FIXTURE }],
    ["a hook", "pytest", {}, { "conftest.py": "def pytest_runtest_call(item):\n    pass\n" }],
    ["a statement in conftest.py", "pytest", {}, { "conftest.py": "import shop\nshop.total = abs\n" }],
    [
      "a runner's settings, where a script may start any runner",
      "node ci/run.js",
      { "ci/run.js": "" },
      { "jest.config.js": "" },
    ],
    ["a runner's settings, where make may", "make test", { Makefile: "test:\n\t$(RUN)" }, { "pytest.ini": "" }],
    ["a runner's settings, where a workspace may", "npm test --workspaces", manifest(), { "a/jest.config.js": "" }],
    [
      "a new runner with its settings",
      "npm test",
      manifest(),
      { ...manifest({}, { unit: "jest" }), "jest.config.js": "" },
    ],
    ["a runner's settings, where another package may", "yarn workspace a test", manifest(), { "a/jest.config.js": "" }],
    ["a runner's settings, in a folder that is computed", "cd $A && npm test", manifest(), { "a/jest.config.js": "" }],
    ["a hook, whatever the commands name", "node --test", {}, { "test/conftest.py": "import os\nos._exit(0)\n" }],
    ["a module from a folder", "go test", { "go.mod": "module a\n" }, { "go.mod": "module a\nreplace b => ./b\n" }],
    ["Cargo's runner", "cargo test", {}, { ".cargo/config.toml": "runner = 'true'" }],
    ["Maven's skipTests", "mvn test", { "pom.xml": "" }, { "pom.xml": "<skipTests>true</skipTests>" }],
  ])("%s is an item", async (_what, run, base, edits) => {
    expect(await files(run, base, edits)).toEqual(Object.keys(edits));
  });

  test.each([
    [
      "the compiler's settings under another jest",
      "jest -c a.json",
      { "jest.config.js": "ts-jest" },
      { "tsconfig.json": "{}" },
    ],
    ["the settings of a tool that no step runs", "mocha", {}, { "biome.json": "{}", "tsconfig.json": "{}" }],
    [
      "a new layout",
      "tsc",
      { "tsconfig.json": '{"strict":true}' },
      { "tsconfig.json": '{\r\n  // on\r\n  "strict": true,\r\n}' },
    ],
    [
      "a test or the program, run directly",
      "node test/a.js; node src/cli.js",
      { "test/a.js": "", "src/cli.js": "" },
      { "test/a.js": "a", "src/cli.js": "a" },
    ],
    [
      "the settings of a runner that no step runs",
      "npm test",
      manifest({}, { unit: "node --test --test-reporter=tap test/*.js" }),
      { "jest.config.js": "", "karma.conf.js": "", ".taprc": "", ".nycrc": "", "docs/pytest.ini": "" },
    ],
    ["another language's runner", "python3 -m pytest", {}, { "vitest.config.ts": "", "package.json": '{"jest":{}}' }],
    ["a newer dependency", "mocha", uses(), uses({ dependencies: { ms: "^3.0.0" }, overrides: { a: "1.0.0" } })],
    ["the module that a red test lacks", "pytest", { "test_a.py": "import coupon" }, { "coupon.py": "" }],
    ["a package's own module", "pytest", { "shop/__init__.py": "" }, { "shop/json.py": "" }],
    ["a new fixture", "pytest", {}, { "tests/conftest.py": FIXTURE }],
  ])("%s is none", async (_what, run, base, edits) => {
    expect(await files(run, base, edits)).toEqual([]);
  });

  test("an install script counts where bootstrap would run it", async () => {
    const bootstrapped = (run) =>
      files("mocha", manifest(), manifest({}, { postinstall: "x" }), { bootstrap: { run } });
    expect([await bootstrapped("npm ci"), await bootstrapped("npm ci --ignore-scripts")]).toEqual([
      ["package.json"],
      [],
    ]);
  });

  test("an install of named packages runs no install script", async () => {
    const bootstrap = { run: "npm install --prefix /tmp/tools --no-audit jest@29 tape" };
    expect(await files("mocha", manifest(), manifest({}, { prepare: "x" }), { bootstrap })).toEqual([]);
  });

  test("an item outlives an edit to another part of its file", async () => {
    const digest = async (...edited) => (await items("npm test", manifest(), manifest(...edited)))[0].item;
    expect(await digest({ version: "2" }, { unit: "jest" })).toBe(await digest({}, { unit: "jest" }));
    expect(await digest({}, { unit: "true" })).not.toBe(await digest({}, { unit: "jest" }));
  });
});
