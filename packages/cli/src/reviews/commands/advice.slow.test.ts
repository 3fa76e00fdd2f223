// Each test takes a command out of what Veto printed, and runs it as a shell would split it.
import { expect, test } from "vitest";
import { fleetForTest } from "../../../../../test/support/fleet.ts";
import { createRepository } from "../../../../../test/support/repository.ts";
import { writeFiles } from "../../../../../test/support/scratch.ts";
import { PLAIN_POLICY } from "../../../../../test/support/tasks.ts";
import { calcRepository, fixture } from "../testing/samples.ts";

const POLICY = `${PLAIN_POLICY}signoff: reject\ntest:\n  run: cat results.tap\n  report: { format: tap }\n`;
const BOTH = "1..2\nok 1 - adds\nok 2 - ships\n";

function suggested(text, start) {
  const command = Array.from(text.matchAll(/`([^`\n]+)`/g), ([, code]) => code).find((code) => code.startsWith(start));
  return Array.from(command.matchAll(/'([^']*)'|(\S+)/g), ([, quoted, bare]) => quoted ?? bare).filter(
    (word) => word !== "veto",
  );
}

test("the way that is suggested to remove a test gets the change through", async () => {
  const { run, cwd } = fixture();
  const repo = createRepository({ ".veto.yml": POLICY, "results.tap": BOTH }, cwd);
  repo.branch("drop", { "results.tap": "1..1\nok 1 - adds\n" });
  const review = ["review", "--head", "drop"];
  const { code, out } = await run(review);
  expect(code).toBe(1);
  repo.commit({ ".veto.yml": `${POLICY}  ${suggested(out, "allow_removed").join(" ")}\n` });
  expect((await run([...review, "--merge"])).code).toBe(0);
});

test("a section of --policy that is not whole is refused with the cause", async () => {
  const { err } = await fixture().run(["review", "--repo", ".", "--policy", "{test: {allow_removed: true}}"]);
  expect(err).toMatch(/test\.run is required.*replaces the whole/);
});

test("the command that init suggests tries an edited policy", async () => {
  const { run, cwd } = fixture();
  createRepository({ "package.json": '{"scripts": {"test": "node missing.js"}}' }, cwd);
  const { err } = await run(["init"]);
  writeFiles(cwd, { ".veto.yml": "test:\n  run: test -f package.json\n" });
  expect((await run(suggested(err, "veto review"))).code).toBe(0);
});

test("a stacked branch is told which base an agent's token may name", async () => {
  const [fleet, repo] = [await fleetForTest(), calcRepository()];
  repo.git("checkout", "-q", "-b", "upper", repo.branch("lower", { "lower.md": "1\n" }));
  repo.commit({ "upper.md": "1\n" });
  const { token } = await fleet.client.createToken({ name: "agent", scopes: ["read", "submit"] });
  const { run } = fixture({}, { VETO_URL: fleet.url, VETO_TOKEN: token });
  const submit = ["submit", "--wait", "--repo", repo.path, "--head", "upper"];
  const { code, out } = await run([...submit, "--base", "lower"]);
  expect(code).toBe(3);
  expect((await run([...submit, ...suggested(out, "--base")])).code).toBe(0);
});

test("the work tree is judged with its untracked files, and a flag that overrides the policy's command is shown", async () => {
  const { run, cwd } = fixture();
  const repo = calcRepository(cwd);
  expect((await run(["review", "--worktree"])).out).toContain("patch_empty");
  writeFiles(cwd, { "check.sh": "sh untracked.sh\n", "untracked.sh": "echo from the disk; false\n" });
  const status = repo.git("status", "--porcelain");
  expect(await run(["review", "--worktree"])).toMatchObject({
    code: 1,
    out: expect.stringContaining("│ from the disk"),
  });
  expect(await run(["review", "--worktree", "--test", "true"])).toMatchObject({
    out: expect.stringContaining("Policy    --test overrides test.run with: true"),
  });
  expect(repo.git("status", "--porcelain")).toBe(status);
  for (const others of [["--head", "good"], ["tasks.yml"], ["--repo", "https://example.com/app.git"]])
    expect((await run(["review", "--worktree", ...others])).code).toBe(2);
});
