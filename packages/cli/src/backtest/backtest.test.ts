import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { startVeto, veto } from "../testing/run.ts";

const POLICY = "test: { run: sh check.sh }\nreview: { required: true }\n";
const setting = () => ({ env: { VETO_DATA: scratchFolder() } });

async function backtest(options, ...args) {
  const { code, out, err } = await veto(["backtest", "--json", ...args], options);
  expect(code, err).toBe(0);
  return { ...JSON.parse(out), err };
}

test("it reviews first parents, oldest first, skips an empty commit, and its reviews can be shown", async () => {
  const repo = createRepository({ ".veto.yml": POLICY, "check.sh": "true" });
  const fine = repo.commit({ "a.txt": "a" });
  repo.commit({});
  repo.branch("side", { "b.txt": "b" });
  repo.git("merge", "--no-ff", "-m", "Merge", "side");
  const merge = repo.git("rev-parse", "HEAD").trim();
  const [breaks, broken] = [repo.commit({ "check.sh": "false" }), repo.commit({ "c.txt": "c" })];

  const options = { ...setting(), cwd: repo.path };
  const summary = await backtest(options);
  expect(summary).toMatchObject({ passed: 2, signoff: 0, rejected: 1, inconclusive: 1 });
  expect(summary.commits.map(({ head }) => head)).toEqual([fine, merge, breaks, broken]);
  expect(summary.by_reason).toEqual({ tests_failed: 1, base_broken: 1 });
  expect(summary.test_runs).toBeGreaterThanOrEqual(4);
  expect(summary.advice.join("\n")).toContain("fail on the newest parent too");
  expect(summary.advice.join("\n")).toContain(`veto logs --local ${summary.commits[3].id}`);
  expect(summary.err).toContain(`3 of 4: ${breaks.slice(0, 7)}  rejected`);
  expect((await veto(["show", summary.commits[2].id], options)).out).toContain("tests_failed");
  expect((await backtest(options, "--head", merge, "--count", "2")).commits).toMatchObject([{ head: merge }]);
});

test("the policy is the given one, the head's, or else what init proposes", async () => {
  const repo = createRepository({ "package.json": '{ "scripts": { "test": "exit 1" } }', "check.sh": "true" });
  const [first, second] = [repo.commit({ "a.txt": "a" }), repo.commit({ ".veto.yml": POLICY })];
  const folder = scratchFolder();
  writeFiles(folder, { "mine.yml": "test: { run: test ! -e a.txt }" });
  const outcomeOf = async (...args) => (await backtest(setting(), ...args)).commits[0].outcome;
  expect(await outcomeOf("--repo", repo.path, "--head", first)).toBe("inconclusive");
  expect(await outcomeOf("--repo", repo.path, "--head", second)).toBe("passed");
  const url = pathToFileURL(repo.path).href;
  expect(await outcomeOf("--repo", url, "--policy", join(folder, "mine.yml"))).toBe("rejected");
});

test("an interruption prints the summary so far", async () => {
  const repo = createRepository({ ".veto.yml": POLICY, "check.sh": "true" });
  repo.commit({ "a.txt": "a" });
  repo.commit({ "check.sh": "sleep 600" });
  const running = startVeto(["backtest"], { ...setting(), cwd: repo.path });
  await vi.waitFor(() => expect(running.output.err).toContain("passed unread"), { timeout: 60_000 });
  running.interrupt();
  expect(await running.finished).toMatchObject({ code: 3, out: expect.stringContaining("Stopped after 1 of 2") });
});

test.each([
  [["--head", "nowhere"], "has no commit nowhere"],
  [["--count", "0"], "above 0"],
  [["--policy", "absent.yml"], "no such file"],
  [[], "has no parent"],
])("%j is refused with its cause", async (args, message) => {
  const { path } = createRepository({ "a.txt": "a" });
  const result = await veto(["backtest", ...args], { ...setting(), cwd: path });
  expect(result).toMatchObject({ code: 2, err: expect.stringContaining(message) });
});
