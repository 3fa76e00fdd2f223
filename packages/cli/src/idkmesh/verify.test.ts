import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { patchOf, writeBundle } from "@veto/interop/testing";
import { expect, test } from "vitest";
import { veto } from "../testing/run.ts";

async function verify(options, flags = {}) {
  const { folder } = writeBundle(options);
  const all = {
    "work-unit": "unit.json",
    "result-manifest": "manifest.json",
    "evaluator-plan": "plan.json",
    "candidate-root": "root",
    output: "result.json",
    ...flags,
  };
  const run = await veto(["idkmesh", "verify", ...Object.entries(all).map(([flag, value]) => `--${flag}=${value}`)], {
    cwd: folder,
  });
  const output = join(folder, all.output);
  return { ...run, status: existsSync(output) ? JSON.parse(readFileSync(output, "utf8")).status : undefined };
}

test("a result is written for a pass and for a failure, and the exit code tells which", async () => {
  expect(await verify()).toMatchObject({ code: 0, status: "passed", err: "" });
  const failed = await verify({ patch: patchOf("app.py") });
  expect(failed).toMatchObject({ code: 1, status: "failed", out: expect.stringContaining("allowed_paths: app.py") });
});

test.each([
  [{ output: "root/new/result.json" }, "output lies inside"],
  [{ output: "door/result.json" }, "output lies inside"],
  [{ output: "plan.json" }, "replace one of the inputs"],
  [{ "work-unit": "absent.json" }, "cannot read"],
  [{ "candidate-root": "unit.json" }, "not a folder"],
])("%j is a hard error, and nothing is written", async (flags, says) => {
  const run = await verify({ files: { door: { link: "root" } } }, flags);
  expect(run).toMatchObject({ code: 2, status: undefined, out: "", err: expect.stringMatching(`^ERROR: .*${says}`) });
});
