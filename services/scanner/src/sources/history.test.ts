import { join } from "node:path";
import { decide, summarizeManifest, toManifest } from "@veto/core";
import { patchReport } from "@veto/core/testing";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../../test/support/scratch.ts";
import { lines, scanOf, scanText } from "../testing/scans.ts";

const named = (...names) => ({ count: names.length, first: names.map((name) => ({ name, suite: "calc" })) });
const summary = (lists) => ({
  ...{ total: 2, passed: 1, failed: 1, skipped: 0 },
  ...Object.fromEntries(
    ["newly_failing", "failing_on_base", "fixed", "removed", "renamed", "flaky"].map((list) => [list, named()]),
  ),
  ...lists,
});
const objecting = (code, message) => ({ checks: [{ name: "tests", message, objections: [{ code, message }] }] });

function manifest(id, { task = {}, ...fields } = {}) {
  const report = patchReport(id, { subject: { head: `head-of-${id}` }, ...fields });
  report.task = { kind: "commit", repo: "/srv/calc", head: "topic", ...task };
  return toManifest(report, decide(report, []));
}
const failsOnBase = { ...objecting("base_broken", "1 test fails"), tests: summary({ failing_on_base: named("adds") }) };
const twice = (fields) => ["a", "b"].map((id) => manifest(id, fields));
const findingsIn = async (manifests, options = {}) => (await scanText(lines(...manifests), options)).findings;

test.each([
  ["fails on the base: calc › adds", "test", failsOnBase],
  ["flaky: calc › adds", "test", { ...objecting("tests_failed", "x"), tests: summary({ flaky: named("adds") }) }],
  ["the base is broken", "test", objecting("base_broken", "`npm test` exits with 1")],
  [
    "the tests are flaky",
    "test",
    { ...objecting("tests_failed", "x"), warnings: [{ code: "tests_flaky", message: "x" }] },
  ],
  ["repo_unreachable: timed out after <*> s", "environment", objecting("repo_unreachable", "timed out after 30 s")],
])("manifests give the finding %j", async (signature, source, fields) => {
  expect(await findingsIn(twice(fields))).toMatchObject([{ signature, source, origins: 2 }]);
});

test("a change's own failures, and the results of findings, seed nothing", async () => {
  const own = twice({ ...objecting("tests_failed", "x"), tests: summary({ newly_failing: named("adds") }) });
  const task = { kind: "finding", finding: { title: "x", confidence: "low" } };
  expect(await findingsIn([...own, ...twice({ task, ...objecting("commit_missing", "gone") })])).toEqual([]);
});

test.each([
  ["attempts in one series", { task: { series: "loop" } }],
  ["reviews of one commit", { subject: { head: "same" } }],
])("%s are one origin", async (_, fields) => {
  expect(await findingsIn(twice({ ...failsOnBase, ...fields }))).toMatchObject([{ count: 2, origins: 1 }]);
});

test("a test's findings are kept apart by repository, however its address is spelled", async () => {
  const repos = ["/srv/calc", "file:///srv/calc.git", "/srv/other", "/srv/other/"];
  const manifests = repos.map((repo, at) => manifest(`r${at}`, { ...failsOnBase, task: { repo } }));
  expect((await findingsIn(manifests)).map(({ count }) => count)).toEqual([2, 2]);
  expect(await findingsIn(manifests, { sources: { repo: "/srv/other" } })).toMatchObject([{ repo: "/srv/other" }]);
});

test("each review is read once, also one that ends long after later ones", async () => {
  const [rows, fetched] = [[], []];
  const accept = (id, hour, state = "done") => {
    const given = manifest(id, { ...failsOnBase, accepted_at: new Date(Date.UTC(2020, 0, 1, hour)).toISOString() });
    rows.unshift({ ...summarizeManifest(given), state, manifest: given });
    return rows[0];
  };
  const history = {
    listAll: () => rows,
    async get(id) {
      fetched.push(id);
      return rows.find((row) => row.id === id);
    },
  };
  const statePath = join(scratchFolder(), "state.json");
  const cycle = () => scanOf({ statePath, sources: { history } });

  accept("early", 1);
  const slow = accept("slow", 2, "running");
  accept("quick", 3);
  accept("diff-only", 4).repo = undefined;
  await cycle();
  accept("late", 5);
  await cycle();
  slow.state = "done";
  await cycle();
  expect((await cycle()).findings).toMatchObject([{ count: 4 }]);
  expect(fetched).toEqual(["early", "quick", "late", "slow"]);
});
