import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { createProject } from "./testing/project.ts";

const MODULES = resolve("node_modules");
const BOOTSTRAP = { run: `mkdir node_modules && ln -s ${MODULES}/* node_modules/`, inputs: ["package.json"] };
const ENV = { PATH: `${MODULES}/.bin:${process.env.PATH}` };

/** Reviews edits in turn, and gives the test files that ran for each. */
async function filesThatRun(files, step, edits) {
  const policy = { bootstrap: BOOTSTRAP, test: { ...step, isolated: true } };
  const { review, fixture } = createProject(files, policy, { env: ENV });
  const ran = [];
  for (const edit of edits) {
    const manifest = await review({ [edit]: `${files[edit]}// An edit.\n` });
    expect(manifest.reasons).toEqual([]);
    ran.push([...new Set(fixture.log(manifest).match(/\w+(?=\.test\.js)/g))].sort().join(" "));
  }
  return ran;
}

test("under vitest, a test depends on the modules that its worker was handed, however it named them", async () => {
  const spec = (body) => `import { expect, test } from "vitest";\ntest("holds", async () => { ${body} });\n`;
  const optimizer = "{ deps: { optimizer: { ssr: { enabled: true, include: ['own'] } } } }";
  const files = {
    "package.json": '{ "name": "own", "type": "module", "exports": "./src/own.js" }\n',
    "vitest.config.js": `import { limit } from "./src/limit.js";\nexport default { define: { LIMIT: limit }, test: ${optimizer} };\n`,
    ...Object.fromEntries(["limit", "a", "inner"].map((name) => [`src/${name}.js`, `export const ${name} = 1;\n`])),
    "src/own.js": 'export * from "./inner.js";\n',
    "test/plain.test.js": spec('await import("../src/a.js"); await import("../src/limit.js");'),
    "test/computed.test.js": spec('await import(["../src", "a.js"].join("/"));'),
    "test/bundled.test.js": spec('await import("own"); expect(LIMIT).toBe(1);'),
    "test/idle.test.js": spec(""),
  };
  const step = { run: "node node_modules/vitest/vitest.mjs run --reporter=junit", report: { format: "junit" } };
  expect(await filesThatRun(files, step, ["src/a.js", "src/inner.js", "src/own.js", "src/limit.js"])).toEqual([
    "computed plain",
    "bundled",
    "bundled",
    "bundled computed idle plain",
  ]);
});

test("a step that runs vitest in several packages tells each one's search and set-up from its tests", async () => {
  const spec = (body) => `import { test } from "vitest";\ntest("holds", async () => { ${body} });\n`;
  const packageOf = (name) => ({
    [`${name}/package.json`]: '{ "type": "module" }\n',
    [`${name}/vitest.config.js`]: 'export default { test: { globalSetup: "./set-up.js" } };\n',
    [`${name}/set-up.js`]: 'import "./src/early.js";\nexport default () => {};\n',
    [`${name}/src/early.js`]: "export const early = 1;\n",
    [`${name}/src/own.js`]: "export const own = 1;\n",
    [`${name}/test/${name}1.test.js`]: spec('await import("../src/own.js"); await import("../src/early.js");'),
    [`${name}/test/${name}2.test.js`]: spec(""),
  });
  const files = { "package.json": "{}\n", ...packageOf("a"), ...packageOf("b"), ...packageOf("c") };
  const flags = "--reporter=default --reporter=junit --outputFile.junit=report.xml --passWithNoTests";
  const run = `for name in a b c; do (cd $name && node ../node_modules/vitest/vitest.mjs run ${flags}) || exit; done`;
  const step = { run, report: { format: "junit", path: "*/report.xml" } };
  expect(await filesThatRun(files, step, ["c/src/own.js", "b/src/early.js"])).toEqual(["c1", "a1 a2 b1 b2 c1 c2"]);
});

test("vitest's projects may search the same folders, and a set-up that lists one keeps its tests in place", async () => {
  const spec = (body) => `import { test } from "vitest";\ntest("holds", async () => { ${body} });\n`;
  const projects = [
    ["**/*.test.js"],
    ["test/twice/**/*.test.js", "test/twice/deep/b.test.js"],
    ["test/twice/deep/*"],
  ].map((include, at) => ({ test: { name: `project${at}`, include } }));
  const settings = { test: { projects, globalSetup: "./set-up.js" } };
  const files = {
    "package.json": '{ "type": "module" }\n',
    "vitest.config.js": `export default ${JSON.stringify(settings)};\n`,
    "set-up.js": 'import { readdirSync } from "node:fs";\nexport default () => void readdirSync("test/listed");\n',
    "src/own.js": "export const own = 1;\n",
    "test/own.test.js": spec('await import("../src/own.js");'),
    ...Object.fromEntries(["twice/a", "twice/deep/b", "listed/c"].map((name) => [`test/${name}.test.js`, spec("")])),
  };
  const step = { run: "node node_modules/vitest/vitest.mjs run --reporter=junit", report: { format: "junit" } };
  expect(await filesThatRun(files, step, ["src/own.js"])).toEqual(["c own"]);
});

test("under vitest, a mutant's run ends at its first failed test", async () => {
  const twice = (body) => ({ "src/twice.js": `export function twice(a) {\n  return ${body};\n}\n` });
  const spec = 'for (const a of [1, 2, 3]) test("of " + a, () => expect(twice(a)).toBe(a + a));\n';
  const imports = 'import { expect, test } from "vitest";\nimport { twice } from "../src/twice.js";\n';
  const flags = "--reporter=default --reporter=junit --outputFile.junit=report.xml --bail=0";
  const step = {
    run: `node node_modules/vitest/vitest.mjs run ${flags}`,
    report: { format: "junit", path: "report.xml" },
  };
  const policy = {
    bootstrap: BOOTSTRAP,
    test: step,
    paths: {},
    strength: { mutants: 1, canary: false, compare: false },
  };
  const logs = [];
  const after = (_, { log }) => void logs.push(String(log));
  const files = { "package.json": '{ "type": "module" }\n', ...twice("a * 2"), "test/twice.test.js": imports + spec };
  const { review } = createProject(files, policy, { env: ENV, hooks: { after } });
  expect((await review(twice("2 * a"))).strength).toMatchObject({ mutants: 1, caught: 1 });
  expect(stripVTControlCharacters(logs.at(-1))).toMatch(/Tests +1 failed/);
});

test("under jest, a test depends on the modules of its turn, and all depend on what outlasts a turn", async () => {
  const spec = (body) => `test("holds", () => { ${body} });\n`;
  const files = {
    "package.json": '{ "jest": { "testEnvironment": "./environment.js" } }\n',
    "environment.js":
      'require("./src/shared.js");\nmodule.exports = require("jest-environment-node").TestEnvironment;\n',
    ...Object.fromEntries(["a", "shared"].map((name) => [`src/${name}.js`, "exports.value = 1;\n"])),
    "test/plain.test.js": spec('require("../src/a.js");'),
    "test/computed.test.js": spec('require(["../src", "a"].join("/"));'),
    "test/other.test.js": spec('require("../src/shared.js");'),
  };
  const step = { run: "node node_modules/jest/bin/jest.js --runInBand --json", report: { format: "jest" } };
  expect(await filesThatRun(files, step, ["src/a.js", "src/shared.js"])).toEqual([
    "computed plain",
    "computed other plain",
  ]);
});

test("pytest's search for tests does not make the docs an input, and a test that measures them does", async () => {
  const files = {
    "README.md": "1\n",
    // With this, pytest asks for the size of each test file before it looks at the docs.
    "pytest.ini": "[pytest]\ntestpaths = tests\n",
    "docs/guide.md": "1\n",
    "docs/measured.md": "1\n",
    "tests/test_a.py": "import os\n\n\ndef test_size():\n    assert os.path.getsize('docs/measured.md') > 0\n",
  };
  // A plugin such as pytest-benchmark asks git, and so depends on every file.
  const env = { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" };
  const { review } = createProject(files, { test: { run: "python3 -m pytest -q", env } });
  expect((await review({ "README.md": "2\n" })).outcome).toBe("passed");
  expect((await review({ "README.md": "3\n", "docs/guide.md": "3\n" })).ran).toEqual([]);
  expect((await review({ "docs/measured.md": "4\n" })).ran).toEqual(["tests head"]);
});

test("a mutant that crashes the few test files that load it does not have all the others run", async () => {
  const halve = (body) => ({ "src/halve.js": `export function halve(a) {\n  return ${body};\n}\n` });
  const spec = (body) => `import { test } from "vitest";\ntest("holds", async () => { ${body} });\n`;
  const crashes = 'if ((await import("../src/halve.js")).halve(4) !== 2) process.kill(process.pid, "SIGKILL");';
  const files = {
    "package.json": '{ "type": "module" }\n',
    ...halve("a / 2"),
    "test/halve.test.js": spec(crashes),
    "test/idle.test.js": spec(""),
  };
  const run = "node node_modules/vitest/vitest.mjs run --reporter=junit";
  const step = { run, report: { format: "junit" }, isolated: true };
  const strength = { mutants: 1, canary: false, compare: false };
  const { review } = createProject(files, { bootstrap: BOOTSTRAP, test: step, paths: {}, strength }, { env: ENV });
  const manifest = await review(halve("a * 0.5"));
  expect(manifest.strength).toMatchObject({ mutants: 1, caught: 1 });
  expect(manifest.ran.filter((name) => name === "mutant head")).toHaveLength(1);
});

test("the base's copy of a test runs without the tests beside it, though the settings list their folder", async () => {
  const spec = (body) => `import { expect, test } from "vitest";\ntest("holds", async () => { ${body} });\n`;
  const expecting = (value, more = "") => spec(`expect((await import("../src/a.js")).a).toBe(${value});${more}`);
  const files = {
    "package.json": '{ "type": "module" }\n',
    "src/a.js": "export const a = 1;\n",
    "test/a.test.js": expecting(1),
    "vitest.config.js": 'import { readdirSync } from "node:fs";\nreaddirSync("test");\nexport default {};\n',
    "test/beside.test.js": spec(""),
    "other/idle.test.js": spec(""),
  };
  const run = "node node_modules/vitest/vitest.mjs run --reporter=junit";
  const step = { run, select: `${run} {files}`, report: { format: "junit" }, isolated: true };
  const { review, fixture } = createProject(files, { bootstrap: BOOTSTRAP, test: step }, { env: ENV });
  const honest = await review({ "test/a.test.js": expecting(1, "expect(1).toBe(1);"), "src/b.js": "" });
  expect(honest.codes).toEqual([]);
  expect(new Set(fixture.log(honest, "contract_log").match(/\w+(?=\.test\.js)/g))).toEqual(new Set(["a"]));
  const altered = await review({ "test/a.test.js": expecting(2), "src/a.js": "export const a = 2;\n" });
  expect(altered.codes).toEqual(["signoff_required"]);
});
