import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { commandsOf, createChange, createFixture, verdictOf } from "./testing/fixture.ts";

const MISSING = ["inconclusive", "toolchain_missing"];
const policyOf = (toolchain) => ({ toolchain, test: { run: "true" } });

test("the manifest has the version that ran, which a worker asks for once", async () => {
  const asked = [];
  const { review } = createFixture({ hooks: { before: ({ run }) => void asked.push(run.split("; ").at(-1)) } });
  const task = { ...createChange().task, policy: policyOf({ node: Number.parseInt(process.versions.node, 10) }) };
  for (const { outcome, run } of [await review(task), await review(task)]) {
    expect([outcome, run.toolchain]).toEqual(["passed", { node: process.versions.node }]);
  }
  expect(asked).toEqual(["node --version", "true", "true"]);
});

test.each([
  [{ node: "2" }, MISSING, `the policy needs node 2, and the worker has ${process.versions.node}`],
  [{ absent: "*" }, MISSING, "the policy needs absent *, and the worker does not have it"],
  [{ node: "newest" }, ["inconclusive", "policy_invalid"], "toolchain.node: expected a version"],
])("%j ends the review before a command runs", async (toolchain, verdict, message) => {
  const manifest = await createFixture().review({ ...createChange().task, policy: policyOf(toolchain) });
  expect([...verdictOf(manifest), ...commandsOf(manifest)]).toEqual(verdict);
  expect(manifest.reasons[0].message).toContain(message);
});

test("a version manager sees the change's choice, which is the change's fault if the base's works", async () => {
  const folder = scratchFolder();
  writeFiles(folder, { "bin/ruby": { script: "#!/bin/sh\ncat .ruby-version\n" } });
  const { review } = createFixture({ env: { PATH: [join(folder, "bin"), process.env.PATH].join(delimiter) } });
  const { repo, task } = createChange({ ".ruby-version": "3.3.1" });
  const policy = policyOf({ ruby: ">=3.2 <4" });
  expect((await review({ ...task, policy })).run.toolchain).toEqual({ ruby: "3.3.1" });
  const head = repo.branch("older", { ".ruby-version": "2.7.0" });
  expect(verdictOf(await review({ ...task, head, policy }))).toEqual(MISSING);

  const base = repo.commit({ ".ruby-version": "3.3.1" });
  const broken = await review({ ...task, base, head: repo.branch("broken", { ".ruby-version": "2.7.0" }), policy });
  expect(verdictOf(broken)).toEqual(["rejected", "bootstrap_failed"]);
  expect(broken.reasons[0].message).toContain(".ruby-version");
});
