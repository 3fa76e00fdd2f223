import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "./support/scratch.ts";

const ROOT = join(import.meta.dirname, "..");
const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const folders = ["packages", "services"]
  .flatMap((parent) => readdirSync(join(ROOT, parent)).map((name) => join(parent, name)))
  .filter((folder) => existsSync(join(ROOT, folder, "src")) && !/\/(review|suite)$/.test(folder));

test.each(folders)("%s has the usual scripts, and declares the packages that its tests import too", (folder) => {
  const { name, scripts, dependencies, devDependencies } = JSON.parse(read(folder, "package.json"));
  expect(scripts).toMatchObject(JSON.parse(read("packages/core/package.json")).scripts);
  const imported = readdirSync(join(ROOT, folder, "src"), { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .flatMap((file) => read(folder, "src", file).match(/(?<=from ")@veto\/[\w-]+/g) ?? []);
  const declared = { [name]: "*", ...dependencies, ...devDependencies };
  expect([...new Set(imported)].filter((other) => !declared[other])).toEqual([]);
});

test.each([
  ["store", "@veto/core", undefined],
  ["store", "@veto/core/errors", "noRestrictedImports"],
  ["store", "../../core/src/errors.ts", "noRestrictedImports"],
  ["store", "@veto/finalizer", "noUndeclaredDependencies"],
  ["store", "ioredis", "noUndeclaredDependencies"],
  ["core", "node:fs", "noRestrictedImports"],
])("in %s, the linter's answer to an import of %s is %s", (name, specifier, rule) => {
  const cwd = scratchFolder();
  for (const file of ["biome.json", ".gitignore", `packages/${name}/package.json`])
    cpSync(join(ROOT, file), join(cwd, file));
  writeFiles(cwd, { [`packages/${name}/src/a.ts`]: `import { a } from "${specifier}";\n\na();\n` });
  const { status, stderr } = spawnSync(join(ROOT, "node_modules/.bin/biome"), ["lint"], { cwd, encoding: "utf8" });
  expect([status, /lint\/\w+\/(\w+)/.exec(stderr)?.[1]]).toEqual([rule ? 1 : 0, rule]);
});

/** The libraries in a built file and in all that it imports statically, by the bundler's comments. */
function librariesOf(file) {
  const files = new Set([file]);
  for (const each of files) {
    for (const [, path] of read(each).matchAll(/^(?:import|\}).*"(\.[^"]+)";$/gm)) files.add(join(dirname(each), path));
  }
  return [...new Set([...files].flatMap((each) => read(each).match(/(?<=^\/\/ node_modules\/)[^/]+/gm) ?? []))];
}

test("the command starts with commander alone, and a local review loads no Redis code", () => {
  expect(librariesOf("dist/veto.js")).toEqual(["commander"]);
  const chunks = readdirSync(join(ROOT, "dist/chunks")).filter((name) => name.startsWith("review-"));
  const libraries = chunks.flatMap((name) => librariesOf(join("dist/chunks", name)));
  expect(libraries).toContain("zod");
  expect(libraries.filter((name) => /redis|bullmq/.test(name))).toEqual([]);
});
