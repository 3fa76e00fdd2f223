// Takes three pull requests through a real Gitea: one lands, one is vetoed, and one lands after a sign-off.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PASSWORD } from "./gitea.mjs";
import { CALC, POLICY, TESTS, WRONG_MEAN } from "./repository.mjs";

const STEP_MS = 300_000;
const FILES = { ".veto.yml": POLICY, "calc.mjs": CALC, "test/calc.test.mjs": TESTS };
const TEST_START = TESTS.slice(0, TESTS.indexOf('test("adds"'));

export async function playPullRequests({ gitea, fleet, folder, signal }) {
  const [veto, agent, maintainer] = [
    await gitea.user("veto"),
    await gitea.user("agent"),
    await gitea.user("maintainer"),
  ];
  const members = [
    [veto, "admin"],
    [agent, "write"],
    [maintainer, "admin"],
  ];
  const repo = await gitea.repository("calc", { files: FILES, members, isProtected: false });
  const commentOn = async ({ number }) => (await repo.comments(number)).find(({ user }) => user.login === "veto")?.body;

  /** Prints Veto's comment once it matches, and checks the status. */
  async function show(pull, pattern, status) {
    const deadline = Date.now() + STEP_MS;
    while (!pattern.test((await commentOn(pull)) ?? "") || (await repo.status(pull.head))?.status !== status) {
      assert(Date.now() < deadline, `#${pull.number} is not ${status} with ${pattern}:\n${await commentOn(pull)}`);
      await sleep(500, undefined, { signal });
    }
    const lines = (await commentOn(pull)).split("\n").filter((line) => line.trim() && !line.startsWith("<!--"));
    console.log([`  Status: ${status}`, ...lines.map((line) => `  │ ${line}`)].join("\n"));
  }
  async function say(user, { number }, text) {
    console.log(`\n  ${user.login} comments: ${text}`);
    await repo.say(user, number, text);
  }
  function propose(title, branch, edits) {
    console.log(`\n── An agent opens a pull request: ${title}`);
    return repo.propose(agent, branch, edits, { title, pusher: agent });
  }

  console.log("\n── Two commands connect the repository, and let changes reach its main branch only through Veto");
  writeFileSync(join(folder, "veto.token"), veto.token);
  for (const args of [
    ["forge", "add", "demo", "--kind", "gitea", "--url", gitea.url, "--token-file", "veto.token"],
    ["forge", "watch", "demo", repo.fullName, "--protect"],
  ]) {
    console.log(`$ veto ${args.join(" ")}`);
    assert.equal((await fleet.veto(args)).code, 0, `veto forge ${args[1]} failed`);
  }

  const wrong = await propose("Speed up the mean", "faster-mean", { "calc.mjs": WRONG_MEAN });
  await show(wrong, /rejected.*takes the mean/s, "failure");

  const good = await propose("Add multiply", "multiply", {
    "multiply.mjs": "export const multiply = (a, b) => a * b;\n",
    "test/multiply.test.mjs": `${TEST_START.replace("calc.mjs", "multiply.mjs")}test("multiplies", () => assert.equal(calc.multiply(2, 3), 6));\n`,
  });
  await show(good, /passed/, "success");
  await say(maintainer, good, "/veto merge");
  await show(good, /exactly the tree/, "success");

  const altering = await propose("Round the mean", "rounded-mean", {
    "calc.mjs": CALC.replace(/(numbers\.reduce.*);/, "Math.round($1 / 2) * 2;"),
    "test/calc.test.mjs": TESTS.replace("[1, 2, 6]), 3", "[1, 2, 6]), 4"),
  });
  await show(altering, /needs sign-off/, "pending");
  const [, code] = /`\/veto signoff (\w+) WHY`/.exec(await commentOn(altering));
  await say(maintainer, altering, `/veto signoff ${code} The mean now rounds to an even number`);
  await show(altering, /Signed off/, "success");
  await say(maintainer, altering, "/veto merge");
  await show(altering, /exactly the tree/, "success");

  const merged = await Promise.all([wrong, good, altering].map(async ({ number }) => (await repo.pull(number)).merged));
  assert.deepEqual(merged, [false, true, true], "other pull requests landed than those that passed");
  return `  Gitea  ${gitea.url}/${repo.fullName}/pulls?state=all (sign in as maintainer, with the password ${PASSWORD})`;
}
