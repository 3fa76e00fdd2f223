import { expect, test } from "vitest";
import { digestsOfAnyVersion } from "./versions.ts";

function pathsOfAnyVersion(app, more = {}) {
  const manifests = { "package.json": {}, "lib/package.json": { name: "lib" }, "app/package.json": app };
  const texts = Object.entries(manifests).map(([path, manifest]) => [path, JSON.stringify(manifest)]);
  return [...digestsOfAnyVersion(new Map([...texts, ...Object.entries(more)])).keys()].join(" ");
}

test.each([
  [{ dependencies: { lib: "workspace:*" } }, "package.json lib/package.json app/package.json"],
  [{ dependencies: { lib: "workspace:^1.0.0" } }, "package.json app/package.json"],
  [{ peerDependencies: { lib: "^1.0.0" } }, "package.json app/package.json"],
  [{ dependencies: { alias: "file:../lib" } }, "package.json"],
  [{ dependenciesMeta: { lib: { injected: true } } }, "package.json"],
  [{ scripts: { postinstall: "node stamp.js" } }, "package.json lib/package.json"],
])("beside a workspace with %j, the version does not count in %s", (app, paths) => {
  expect(pathsOfAnyVersion(app)).toBe(paths);
});

test("a workspace's version counts where pnpm copies the workspaces, and every version where the root has a script", () => {
  expect(pathsOfAnyVersion({}, { "pnpm-workspace.yaml": "injectWorkspacePackages: true\n" })).toBe("package.json");
  expect(pathsOfAnyVersion({}, { "package.json": '{ "scripts": { "prepare": "make" } }' })).toBe("");
});
