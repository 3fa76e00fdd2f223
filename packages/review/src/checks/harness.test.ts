import { policySchema } from "@veto/core";
import { expect, test } from "vitest";
import { treesOf } from "../testing/judged.ts";
import { harness } from "./harness.ts";

const check = (base, edits, fields = {}, moves = {}) =>
  harness.run({
    change: { ...treesOf(base, edits, moves), base },
    policy: policySchema.parse({ test: { run: "npm test", ...fields } }),
  });
const named = async (...given) => (await check(...given)).objections[0]?.message.replace(/^.*?: /, "");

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

test("scripts count if they are named for tests or the test command reaches them", async () => {
  const edited = manifest({ mocha: {} }, { pretest: "x", unit: "true", docs: "y", latest: "z" });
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

test("the policy's globs replace the defaults but not the scripts, and an empty list turns the check off", async () => {
  const edits = { ...manifest({ jest: {} }, { test: "true" }), "conftest.py": "", "ci/.run": "" };
  expect(await named(manifest(), edits, { harness: ["ci/**"] })).toBe("ci/.run; package.json (scripts.test)");
  expect(await check(manifest(), edits, { harness: [] })).toMatchObject({ skipped: true, objections: [] });
  expect(await check(undefined, edits)).toMatchObject({ skipped: true, objections: [] });
});
