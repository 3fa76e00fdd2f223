// The service against the stand-ins, which can fail or change at a chosen request. They send no webhook, so it polls.
import { veto } from "@veto/cli/testing";
import { expect, onTestFinished, test } from "vitest";
import { fleetForTest, metricValue } from "../support/fleet.ts";
import { scratchFolder } from "../support/scratch.ts";
import { bad, clashing, DROPS_A_TEST, FILES, good } from "./shop.ts";
import { startGitHub } from "./stand-ins/github.ts";
import { startGitLab } from "./stand-ins/gitlab.ts";
import { refuse } from "./stand-ins/model.ts";

const MERGE = /^PUT .*\/merge$/;

async function watched(kind) {
  const forge = await (kind === "github" ? startGitHub : startGitLab)(scratchFolder(), FILES);
  onTestFinished(() => {
    forge.stop();
    expect(forge.violations).toEqual([]);
  });
  const fleet = await fleetForTest({ env: { VETO_FORGE_POLL_S: "0.5", VETO_ATTEMPTS: "1", VETO_DRAIN_S: "5" } });
  const { client } = fleet;
  await client.forges.add("work", { kind, url: forge.url, ...(forge.app ?? { token: "secret" }) });
  await client.forges.watch("work", "owner/app");
  const stateOf = ({ head }) => forge.status(head)?.state;
  return {
    ...{ forge, fleet, stateOf },
    textOf: ({ number }) => forge.pull(number).comments.find(({ author }) => author.startsWith("veto"))?.body ?? "",
    exits: async (result) => metricValue(await fleet.metrics(), `veto_merge_queue_exits_total{result="${result}"}`),
    /** Opens a pull request for each of the edits, and waits until all are green. */
    async green(...edits) {
      const pulls = edits.map((edit) => forge.propose(`change-${forge.pulls.length}`, edit));
      await expect.poll(() => pulls.map(stateOf)).toEqual(pulls.map(() => "success"));
      return pulls;
    },
    enqueue: (...pulls) => pulls.map(({ number }) => forge.say("lead", number, "/veto merge")),
    /** Has `instead` answer the next request that matches. */
    once(pattern, instead) {
      forge.faults.request = (line, answer) => {
        if (!pattern.test(line)) return answer();
        forge.faults.request = (_line, usual) => usual();
        return instead(answer);
      };
    },
    async expectOnlyTestedTrees() {
      const { reviews } = await client.list({ outcome: "passed" });
      const tested = await Promise.all(reviews.map(async ({ id }) => (await client.wait(id)).subject.tree));
      const landed = forge.git("log", "--first-parent", "--grep=^Merge", "--format=%T", "main").split("\n");
      expect(tested).toEqual(expect.arrayContaining(landed));
    },
  };
}

test("on GitHub, an App reviews a private repository, and answers each merge group on top of those before it", async () => {
  const { forge, stateOf, green } = await watched("github");
  const failing = forge.propose("failing", bad("a"));
  const pulls = await green(clashing("a"), clashing("b"));
  await expect.poll(() => stateOf(failing)).toBe("failure");

  const groups = [];
  for (const { number, head } of pulls) {
    const below = groups.at(-1)?.head ?? forge.tipOf("main");
    const tree = forge.git("merge-tree", "--write-tree", below, head);
    groups.push({ head: forge.git("commit-tree", "-p", below, "-p", head, "-m", "Queued", tree) });
    forge.git("branch", `gh-readonly-queue/main/pr-${number}-${below}`, groups.at(-1).head);
  }
  await expect.poll(() => groups.map(stateOf)).toEqual(["success", "failure"]);
});

test("only tested trees land, through a push to the branch, an outage of git and a merge whose answer is lost", async () => {
  const { forge, fleet, green, enqueue, once, textOf, exits, expectOnlyTestedTrees } = await watched("github");
  const [first, clashes, cancelled, last] = await green(good("a"), clashing("b"), good("c"), good("d"));
  forge.faults.isGitDown = true;
  forge.commitOnMain(good("direct"));
  enqueue(first, clashes, cancelled, last);
  const faults = async () => (await fleet.client.list({ owner: "environment" })).reviews.length;
  await expect.poll(faults).toBeGreaterThan(4);
  expect((await veto(["queue", "list"], { env: fleet.env })).out.match(/#\d/g)).toEqual(["#1", "#2", "#3", "#4"]);
  forge.say("lead", cancelled.number, "/veto cancel");
  await expect.poll(() => textOf(cancelled)).toContain("Taken out of the merge queue");

  once(MERGE, (answer) => {
    answer();
    forge.commitOnMain(clashing("direct"));
    refuse(502, "Bad Gateway");
  });
  forge.faults.isGitDown = false;
  await expect.poll(() => textOf(last)).toContain("Landed as");
  expect(forge.pulls.map(({ state }) => state)).toEqual(["merged", "open", "open", "merged"]);
  expect(textOf(clashes)).toMatch(/Taken out of the merge queue.*`one-port`/s);
  expect([await exits("landed"), await exits("failed"), await exits("landed_untested")]).toEqual([2, 1, 0]);
  await expectOnlyTestedTrees();
});

test("a push to the pull request during its merge lands nothing, and a push to the branch in that moment is reported", async () => {
  const { forge, green, enqueue, once, textOf, exits } = await watched("github");
  const [pushed, behind] = await green(good("a"), good("b"));
  once(MERGE, (answer) => {
    forge.push(pushed.number, good("unseen"));
    once(MERGE, (second) => forge.commitOnMain(good("direct")) && second());
    return answer();
  });
  enqueue(pushed, behind);
  await expect.poll(() => textOf(behind)).toContain("not with the tree that was tested");
  expect([forge.pull(pushed.number).state, await exits("landed_untested")]).toEqual(["open", 1]);
  expect(textOf(pushed)).toContain("It has a new head or base");
});

test("a merge that the forge keeps refusing is taken out, and the next one is squashed if it must be", async () => {
  const { forge, green, enqueue, textOf, expectOnlyTestedTrees } = await watched("github");
  forge.settings.allow_merge_commit = false;
  const pulls = await green(good("a"), good("b"), good("c"));
  forge.faults.request = (line, answer) => (/1\/merge$/.test(line) ? refuse(405, "Review required") : answer());
  enqueue(...pulls);
  await expect.poll(() => textOf(pulls[2])).toContain("exactly the tree");
  expect(textOf(pulls[0])).toContain("The forge refuses to merge it: `Review required`");
  expect(forge.git("log", "--merges", "main")).toBe("");
  await expectOnlyTestedTrees();
});

test("on GitLab, a merge request that is signed off with `veto signoff` turns green and lands", async () => {
  const { forge, fleet, stateOf, enqueue, textOf, expectOnlyTestedTrees } = await watched("gitlab");
  const pull = forge.propose("drops", DROPS_A_TEST);
  await expect.poll(() => textOf(pull)).toContain("needs sign-off");
  const [, id] = /Review `(.*)`$/.exec(textOf(pull));
  expect(await veto(["signoff", id, "--why", "Intended"], { env: fleet.env })).toMatchObject({ code: 0 });
  await expect.poll(() => stateOf(pull)).toBe("success");
  enqueue(pull);
  await expect.poll(() => textOf(pull)).toContain("exactly the tree");
  await expectOnlyTestedTrees();
});
