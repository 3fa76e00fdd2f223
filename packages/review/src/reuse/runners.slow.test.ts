import { resolve } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "./testing/project.ts";

const MODULES = resolve("node_modules");

/** Reviews edits in turn, and gives the test files that ran for each. */
async function filesThatRun(files, step, edits) {
  const bootstrap = { run: `mkdir node_modules && ln -s ${MODULES}/* node_modules/`, inputs: ["package.json"] };
  const env = { PATH: `${MODULES}/.bin:${process.env.PATH}` };
  const { review, fixture } = createProject(files, { bootstrap, test: { ...step, isolated: true } }, { env });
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
  expect(await filesThatRun(files, step, ["src/a.js", "src/inner.js", "src/limit.js"])).toEqual([
    "computed plain",
    "bundled",
    "bundled computed idle plain",
  ]);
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
