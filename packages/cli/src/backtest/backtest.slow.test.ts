import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { startVeto, veto } from "../testing/run.ts";

const LENIENT = 'strength: { mutants: 0, canary: false, compare: false }\npaths: { unread: ["**"] }\n';
const POLICY = `test: { run: sh check.sh }\nreview: { required: true }\n${LENIENT}`;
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
  expect(summary.commits.every(({ plain_ms }) => plain_ms > 0)).toBe(true);
  expect(summary.cost.plain_ms).toBe(summary.commits.reduce((sum, { plain_ms }) => sum + plain_ms, 0));
  expect(summary.lines.waived).toBe(summary.commits.reduce((sum, { lines }) => sum + lines.waived, 0));
  expect(summary.test_runs).toBeGreaterThanOrEqual(4);
  expect(summary.advice.join("\n")).toContain("fail on the newest parent too");
  expect(summary.advice.join("\n")).toContain(`veto logs --local ${summary.commits[3].id}`);
  expect(summary.err).toContain(`3 of 4: ${breaks.slice(0, 7)}  rejected`);
  expect((await veto(["show", summary.commits[2].id], options)).out).toContain("tests_failed");
  expect(await backtest(options, "--head", merge, "--count", "2", "--no-baseline")).toMatchObject({
    commits: [{ head: merge }],
    cost: { plain_ms: null },
  });
});

test("--regressions undoes each fix without its test, and skips one that its parent's tests contradict", async () => {
  const repo = createRepository({
    ".veto.yml": `test: { run: 'for file in test/*; do sh "$file" || exit; done' }\npaths: { unread: ["**"], ask: [src/b.sh] }\n`,
    "src/a.sh": "echo 1\n",
    "test/a.sh": '[ "$(sh src/a.sh)" -gt 0 ]\n',
  });
  const missed = repo.commit({ "src/a.sh": "echo 2\n", "test/twö.sh": '[ "$(sh src/a.sh)" = 2 ]\n' });
  repo.commit({ "src/a.sh": "echo 2 # Only a source.\n", "README.md": "" });
  const contradicted = repo.commit({ "src/a.sh": "echo 3\n", "test/twö.sh": '[ "$(sh src/a.sh)" = 3 ]\n' });
  const guarded = repo.commit({ "src/b.sh": "echo 4\n", "test/b.sh": "sh src/b.sh\n" });
  const refs = repo.git("for-each-ref");

  const options = { ...setting(), cwd: repo.path };
  const summary = await backtest(options, "--regressions");
  expect(summary).toMatchObject({
    planned: 3,
    skipped: [contradicted],
    commits: [{ head: missed }, { head: guarded }],
  });
  expect(summary.commits[0].answer).toBe("passed");
  const { subject } = JSON.parse((await veto(["show", "--json", summary.commits[0].id], options)).out);
  expect(repo.git("diff", "--name-only", subject.base, subject.head)).toBe("src/a.sh\n");
  expect(repo.git("diff", "--name-only", `${missed}^`, subject.head)).toBe("");
  expect([repo.git("for-each-ref"), repo.git("status", "--short")]).toEqual([refs, ""]);

  const url = pathToFileURL(repo.path).href;
  const { out } = await veto(["backtest", "--regressions", "--repo", url, "--head", contradicted], setting());
  expect(out).toMatch(/^Veto stops 0 of 1 undone commit.\nSkipped 1 commit[\s\S]*Regressions that passed/);
});

test("the policy is the given one, the head's, or else what init proposes", async () => {
  const repo = createRepository({ "package.json": '{ "scripts": { "test": "exit 1" } }', "check.sh": "true" });
  const [first, second] = [repo.commit({ "a.txt": "a" }), repo.commit({ ".veto.yml": POLICY })];
  const folder = scratchFolder();
  writeFiles(folder, { "mine.yml": `test: { run: test ! -e a.txt }\n${LENIENT}` });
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
