import { expect, test } from "vitest";
import { createProject } from "../reuse/testing/project.ts";
import { peersOn } from "./testing/peers.ts";

const FILES = {
  "run.sh": 'echo 1..$#; for f; do sh $f >&2 && echo "ok - $f" || { echo "not ok - $f"; s=1; }; done; exit $s\n',
  "test/a.test.sh": "true\n",
  "test/b.test.sh": "test ! -e /tmp/state\n",
  "checks/c.sh": "true\n",
};
const STEP = {
  run: "sh run.sh test/*",
  select: "sh run.sh {files}",
  report: { format: "tap" },
  isolated: true,
  shards: 2,
};

test.each([
  [
    "a new test that only `run` finds",
    { run: "sh run.sh test/* checks/*" },
    { "checks/new.sh": "false\n" },
    "may find",
  ],
  ["the rest of a compound `run`", { run: `${STEP.run} && test ! -e flag` }, { flag: "" }, "does more"],
  ["a step with no report", { report: undefined }, { "test/a.test.sh": "false\n" }, "no `report`"],
  ["state that one file leaves for another", { isolated: false }, { "test/a.test.sh": ": > /tmp/state\n" }, "isolated"],
])("%s fails a review with idle workers too", async (_, step, edits, why) => {
  const { review, fixture } = createProject(FILES, { test: { ...STEP, ...step } });
  const { codes, warnings } = await review(edits, { peers: peersOn(fixture), hints: undefined });
  expect(codes).toEqual(["tests_failed"]);
  expect(warnings).toMatchObject([{ code: "shards_not_used", message: expect.stringContaining(why) }]);
});
