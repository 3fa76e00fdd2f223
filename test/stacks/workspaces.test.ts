import { veto } from "@veto/cli/testing";
import { parsePolicyFile } from "@veto/core";
import { expect, test } from "vitest";
import { createRepository } from "../support/repository.ts";
import { scratchFolder } from "../support/scratch.ts";

/** A package whose build needs the builds of those that it uses, and whose test needs its own. */
function workspace(folder, source, uses = []) {
  const name = folder.split("/")[1];
  const manifest = {
    ...{ name, version: "1.0.0", main: "dist.js" },
    scripts: { build: "cat src/* > dist.js && cat dist.js | node", test: "node --test" },
    dependencies: Object.fromEntries(uses.map((other) => [other, "*"])),
  };
  return {
    [`${folder}/package.json`]: JSON.stringify(manifest),
    [`${folder}/src/main.js`]: `module.exports = ${source};\n`,
    [`${folder}/test/a.test.js`]: `require("node:test")("${name} is one", () => require("assert").equal(require(".."), 1));\n`,
  };
}

/** Gives a function that reviews a new branch, under the steps that `veto init` writes. */
async function underInit(files) {
  const repo = createRepository(files);
  const env = { VETO_DATA: scratchFolder() };
  const written = parsePolicyFile(Buffer.from((await veto(["init", "--print"], { cwd: repo.path, env })).out));
  const policy = { ...written, strength: { mutants: 0, canary: false, compare: false }, paths: { unread: ["**"] } };
  return async (branch, edits) => {
    const task = { kind: "commit", repo: repo.path, base: "main", head: repo.branch(branch, edits), policy };
    const manifest = JSON.parse((await veto(["review", "-", "--json"], { env, stdin: JSON.stringify(task) })).out);
    return { ...manifest, ran: manifest.run.commands.map(({ step }) => step) };
  };
}

test("under init's policy, workspaces are built and tested one by one, also after they are rearranged", async () => {
  const review = await underInit({
    "package.json": JSON.stringify({ workspaces: ["libs/*", "apps/*"] }),
    ...workspace("libs/core", "1"),
    ...workspace("libs/other", "1"),
    ...Object.fromEntries(
      ["b", "c"].map((name) => [`libs/other/test/${name}.test.js`, `require("node:test")("${name}", () => {});\n`]),
    ),
    ...workspace("apps/shop", 'require("core")', ["core"]),
  });

  expect(await review("warm", { "NOTES.md": "A note.\n" })).toMatchObject({ outcome: "passed" });
  const { reasons, ran, tests } = await review("core", { "libs/core/src/main.js": "module.exports = 2 - 1;\n" });
  expect([reasons, ran.includes("build-shop"), ran.includes("build-other")]).toEqual([[], true, false]);
  expect(tests).toMatchObject({ passed: 5, reused: 3 });

  const rearranged = await review("rearranged", {
    ...workspace("libs/core", 'require("other")', ["other"]),
    ...workspace("libs/new", "1"),
  });
  expect(rearranged.reasons.filter(({ code }) => code !== "signoff_required")).toEqual([]);
  expect(rearranged.tests.passed).toBe(6);
});

test("under pnpm, a release of one workspace builds no other", async () => {
  const other = workspace("libs/other", "1");
  const review = await underInit({
    "package.json": JSON.stringify({ private: true }),
    "pnpm-workspace.yaml": 'packages: ["libs/*"]\n',
    "pnpm-lock.yaml": JSON.stringify({
      lockfileVersion: "9.0",
      settings: { autoInstallPeers: true, excludeLinksFromLockfile: false },
      importers: { ".": {}, "libs/core": {}, "libs/other": {} },
    }),
    ...workspace("libs/core", "1"),
    ...other,
  });
  expect(await review("warm", { "NOTES.md": "A note.\n" })).toMatchObject({ outcome: "passed" });
  const manifest = "libs/other/package.json";
  const { ran, reasons } = await review("release", { [manifest]: other[manifest].replace("1.0.0", "1.0.1") });
  expect([reasons, ran.filter((step) => step.startsWith("build-"))]).toEqual([[], ["build-other"]]);
});
