import { expect, test } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { BREAKING, createFixture, PROJECT, verdictOf } from "../testing/fixture.ts";

function findingOn(files, finding = {}, more = {}) {
  const repo = createRepository(files).path;
  return {
    kind: "finding",
    repo,
    head: "main",
    finding: { title: "Wrong answer", confidence: "low", ...finding },
    ...more,
  };
}

test("a finding on the default branch takes its parent's policy, or its own if the parent has none", async () => {
  const repo = createRepository({ answer: "42\n" });
  const first = repo.commit({ ".veto.yml": "test: { run: echo first }\n" });
  const second = repo.commit({ ".veto.yml": "test: { run: echo second }\n" });
  const fixture = createFixture();
  const tried = (head, more, options) =>
    fixture.review(
      { kind: "finding", repo: repo.path, head, finding: { title: "Wrong", confidence: "low" }, ...more },
      options,
    );
  for (const head of [first, second]) {
    expect(await tried(head)).toMatchObject({
      subject: { base: first, head },
      reproduction: { command: "echo first" },
    });
  }
  const limited = { trusted_branches: ["HEAD"] };
  expect(verdictOf(await tried(second, {}, limited))).toEqual(["inconclusive", "policy_invalid"]);
  expect((await tried(second, { base: "main" }, limited)).reproduction.command).toBe("echo second");
});

test("a finding on a root commit is tried with that commit's own test command", async () => {
  const fixture = createFixture();
  const green = await fixture.review(findingOn(PROJECT));
  expect(green).toMatchObject({
    outcome: "not_reproduced",
    reproduction: { command: "grep -qx 42 answer", runs: 1, failures: 0 },
  });
  expect(green.checks).toContainEqual({
    name: "reproduce",
    status: "pass",
    message: "the command passes, so no change is warranted",
  });
  expect(verdictOf(await fixture.review(findingOn({ ...PROJECT, ...BREAKING })))).toEqual(["reproduced"]);
});

test.each([
  ["shows the symptom", { reproduce: "echo boom >&2; false", symptom: "boom\n" }, {}, ["reproduced"]],
  [
    "shows it across two writes",
    { reproduce: "printf 'é\\r\\nb'; sleep 0.1; echo x >&2; echo oom; false", symptom: "é\nboom" },
    {},
    ["reproduced"],
  ],
  ["shows it but passes", { reproduce: "echo boom", symptom: "boom" }, {}, ["not_reproduced"]],
  ["fails some other way", { reproduce: "false", symptom: "boom" }, {}, ["inconclusive", "symptom_mismatch"]],
  ["does not exist", { reproduce: "no-such-runner" }, {}, ["inconclusive", "reproducer_unusable"]],
  ["cannot be run", { reproduce: "./answer" }, {}, ["inconclusive", "reproducer_unusable"]],
  [
    "hangs",
    { reproduce: "sleep 600" },
    { test: { run: "true", timeout_s: 0.2 } },
    ["inconclusive", "reproducer_unusable"],
  ],
  ["has no working bootstrap", {}, { bootstrap: { run: "false" } }, ["inconclusive", "reproducer_unusable"]],
  [
    "needs what bootstrap made",
    { reproduce: "test -e made" },
    { bootstrap: { run: "touch made" } },
    ["not_reproduced"],
  ],
])("a reproducer that %s", async (_, finding, policy, verdict) => {
  expect(verdictOf(await createFixture().review(findingOn(PROJECT, finding, { policy })))).toEqual(verdict);
});

test("the symptom is found in output that the log cuts", async () => {
  const fixture = createFixture();
  const finding = { reproduce: "seq 100000; echo boom; seq 100000; false", symptom: "boom" };
  const manifest = await fixture.review(findingOn(PROJECT, finding, { policy: { limits: { log_mb: 0.01 } } }));
  expect(manifest.outcome).toBe("reproduced");
  expect(fixture.log(manifest)).not.toContain("boom");
});

test("with retries every run is made in a fresh tree, and a failure that comes and goes has its rate", async () => {
  let runs = 0;
  const fixture = createFixture({ hooks: { before: ({ run }) => ({ run: `RUN=${++runs}; ${run}` }) } });
  const run = 'test ! -e seen || exit 9; touch seen; echo "run $RUN"; test $RUN != 3';
  const manifest = await fixture.review(findingOn(PROJECT, {}, { policy: { test: { run, retries: 3 } } }));
  expect(manifest).toMatchObject({
    outcome: "reproduced",
    reproduction: { runs: 4, failures: 1, reproduced: 1, exit_codes: [0, 0, 1, 0] },
    warnings: [{ code: "failure_intermittent", message: expect.stringContaining("1 of 4 runs (25%)") }],
  });
  expect(fixture.log(manifest)).toBe("run 3\n");
});

test("a missing commit or command is never a defect in the code", async () => {
  const fixture = createFixture();
  expect(verdictOf(await fixture.review(findingOn(PROJECT, {}, { head: "1".repeat(40) })))).toEqual([
    "inconclusive",
    "commit_missing",
  ]);
  expect(verdictOf(await fixture.review(findingOn({ answer: "1\n" })))).toEqual(["inconclusive", "policy_invalid"]);
});
