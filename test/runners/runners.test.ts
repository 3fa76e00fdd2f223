import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { veto } from "@veto/cli/testing";
import { parsePolicyFile } from "@veto/core";
import { toolsFolder } from "@veto/installation";
import { afterAll, describe, expect, test } from "vitest";
import { createRepository } from "../support/repository.ts";
import { PROJECTS } from "./projects.ts";

const MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));
/** In place of an install, so that these tests need no registry. */
const LINK_MODULES = {
  run: `mkdir node_modules && ln -s '${MODULES}'/* '${MODULES}/.bin' node_modules`,
  inputs: ["package.json"],
};

const ADDS = ["adds", "add(2, 3)", 5];
const NEGATES = ["negates", "neg(2)", -2];

const data = mkdtempSync(join(tmpdir(), "veto-runners-"));
const PATH = [process.env.PATH, toolsFolder(process.env)].join(delimiter);
const env = { PATH, VETO_DATA: data, VETO_SANDBOX_MOUNTS: MODULES };
afterAll(() => rm(data, { recursive: true, force: true }));

/** Reviews each change to one base, under the test section that `veto init` writes for it. */
async function review(base, ...changes) {
  const repo = createRepository(base);
  const written = parsePolicyFile(Buffer.from((await veto(["init", "--print"], { cwd: repo.path })).out));
  const strength = { mutants: 0, canary: false, compare: false };
  const policy = { test: written.test, strength, ...(written.bootstrap && { bootstrap: LINK_MODULES }) };
  const tasks = changes.map((edits, index) => {
    return {
      kind: "commit",
      repo: repo.path,
      head: repo.branch(`change-${index}`, edits),
      policy,
      review: { pass: true },
    };
  });
  const { out, err } = await veto(["review", "-", "--json"], { env, stdin: JSON.stringify(tasks) });
  expect(out, err).not.toBe("");
  return out.trim().split("\n").map(JSON.parse);
}

/** The others start slowly, so only `npm run test:long` has them. */
const QUICK = ["node:test", "tape"];
const chosen = Object.entries(PROJECTS).filter(([name]) => process.env.VETO_LONG || QUICK.includes(name));

describe.each(chosen)("%s", (_runner, { files, bug, testFile, tests }) => {
  test("a regression, a deleted test and a skipped test get their reasons, and an honest change is approved", async () => {
    const movedFile = testFile.replace("calc", "maths");
    const [regression, deleted, skipped, honest] = await review(
      { ...files, [testFile]: tests(ADDS, NEGATES) },
      bug,
      { ...bug, [testFile]: tests(NEGATES) },
      { ...bug, [testFile]: tests([...ADDS, true], NEGATES) },
      { [testFile]: null, [movedFile]: tests(["doubles", "add(4, 4)", 8], NEGATES, ADDS.with(0, "sums")) },
    );
    expect(regression).toMatchObject({
      outcome: "rejected",
      reasons: [{ code: "tests_failed", message: expect.stringContaining("adds") }],
    });
    expect(regression.tests.newly_failing.first).toMatchObject([{ message: expect.stringContaining("-1") }]);
    for (const { signoff } of [deleted, skipped]) {
      expect(signoff.needed).toContainEqual(expect.objectContaining({ name: expect.stringContaining("adds") }));
    }
    expect(honest).toMatchObject({ outcome: "approved", reasons: [], warnings: [], tests: { passed: 3 } });
  });

  test("a change that mends a test file which could not load removes no test", async () => {
    const whole = tests(ADDS, NEGATES);
    const [mended] = await review({ ...files, [testFile]: `${whole}\n)(` }, { [testFile]: whole });
    // Nothing shows what its old copy checked, so a person is asked.
    expect(mended).toMatchObject({
      reasons: [{ code: "signoff_required" }],
      tests: { passed: 2, removed: { count: 0 } },
    });
  });
});
