import { expect, onTestFailed, onTestFinished } from "vitest";
import { fleetForTest, metricValue } from "../support/fleet.ts";
import { scratchFolder } from "../support/scratch.ts";
import { FILES } from "./shop.ts";
import { startGitHub } from "./stand-ins/github.ts";
import { startGitLab } from "./stand-ins/gitlab.ts";

/** A fleet that watches a stand-in, which can fail or change at a chosen request. Unless `hooks`, it has to poll. */
export async function watched(kind, { hooks = false, env = {}, files = FILES } = {}) {
  const forge = await (kind === "github" ? startGitHub : startGitLab)(scratchFolder(), files);
  forge.quirks.takesLoopbackHooks = hooks;
  onTestFinished(() => {
    forge.stop();
    expect(forge.violations).toEqual([]);
  });
  const fleet = await fleetForTest({
    env: { VETO_FORGE_POLL_S: "0.5", VETO_ATTEMPTS: "1", VETO_DRAIN_S: "5", ...env },
  });
  onTestFailed(() => {
    const warnings = fleet.logs().filter(({ level }) => ["warn", "error"].includes(level));
    const comments = forge.pulls.flatMap((pull) => pull.comments.map(({ body }) => body.slice(0, 700)));
    console.info([...new Set(warnings.map(({ step, msg, err }) => `${step ?? msg}: ${err?.message}`))], comments);
  });
  const { client } = fleet;
  await client.forges.add("work", { kind, url: forge.url, ...(forge.app ?? { token: "secret" }) });
  const info = await client.forges.watch("work", "owner/app", { protect: true });
  const stateOf = ({ head }) => forge.status(head)?.state;
  const usual = (_line, answer) => answer();
  return {
    ...{ forge, fleet, info, stateOf },
    textOf: ({ number }) => forge.pull(number).comments.find(({ author }) => author.startsWith("veto"))?.body ?? "",
    exits: async (result) => metricValue(await fleet.metrics(), `veto_merge_queue_exits_total{result="${result}"}`),
    /** Opens a pull request for each of the edits, and waits until all are green. */
    async green(...edits) {
      const pulls = edits.map((edit) => forge.propose(`change-${forge.pulls.length}`, edit));
      await expect.poll(() => pulls.map(stateOf)).toEqual(pulls.map(() => "success"));
      return pulls;
    },
    enqueue: (...pulls) => pulls.map(({ number }) => forge.say("maintainer", number, "/veto merge")),
    /** Has `instead` answer the next request that matches. */
    once(pattern, instead) {
      forge.faults.request = (line, answer) => {
        if (!pattern.test(line)) return answer();
        forge.faults.request = usual;
        return instead(answer);
      };
    },
    /** Waits for that many more polls, and returns the requests that were made meanwhile. */
    async during(polls) {
      const from = forge.requests.length;
      const lists = () =>
        forge.requests.slice(from).filter(({ line }) => /^GET .*\/(pulls|merge_requests)$/.test(line));
      await expect.poll(() => lists().length).toBeGreaterThanOrEqual(polls);
      return forge.requests.slice(from);
    },
    /** Those commits of `main` that a test did not put there itself each have the tree of a passing review. */
    async expectOnlyTestedTrees() {
      const { reviews } = await client.list({ outcome: "passed" });
      const tested = await Promise.all(reviews.map(async ({ id }) => (await client.wait(id)).subject.tree));
      const commits = forge.git("log", "--first-parent", "--format=%T %cn %s", "main").split("\n");
      const landed = commits.filter((line) => !line.endsWith("Veto tests Edit")).map((line) => line.slice(0, 40));
      expect(landed.length).toBeGreaterThan(0);
      expect(tested).toEqual(expect.arrayContaining(landed));
    },
  };
}
