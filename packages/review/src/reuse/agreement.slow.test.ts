import fc from "fast-check";
import { expect, test } from "vitest";
import { peersOn } from "../shards/testing/peers.ts";
import { createProject } from "./testing/project.ts";

const FILES = {
  "run.sh": 'echo 1..$#; for f; do sh $f >&2 && echo "ok - $f" || { echo "not ok - $f"; s=1; }; done; exit $s\n',
  "data/a": "good\n",
  "data/b": "good\n",
  "data/name": "b\n",
  "other/a": "good\n",
  link: { link: "data" },
  "lib.sh": "grep -q good data/b\n",
};
const STEP = {
  run: "sh run.sh test/*.test.sh",
  select: "sh run.sh {files}",
  report: { format: "tap" },
  isolated: true,
};

/** Each passes on FILES. */
const ALONE = [
  "grep -q good data/a",
  "grep -q good data/$(cat data/name)",
  "cd link && grep -q good a",
  "sh lib.sh",
  "test ! -e data/new",
  "test $(ls other | wc -l) = 1",
  "test -s data/b",
  "test ! -x data/a",
  "test $(git ls-files other | wc -l) = 1",
];
const SHARING = ["echo good > /tmp/state", "! grep -q bad /tmp/state", "echo bad > /tmp/state", "rm -f other/a"];

const testFile = fc.integer({ min: 0, max: 7 }).map((n) => `test/${n}.test.sh`);
const edit = fc.oneof(
  fc.tuple(fc.constantFrom("data/a", "data/b", "other/a"), fc.constantFrom("good too\n", "bad\n", "", null)),
  fc.constantFrom(
    ["data/new", ""],
    ["other/new", ""],
    ["data/name", "a\n"],
    ["data/a", { script: "good\n" }],
    ["link", { link: "other" }],
    ["lib.sh", "grep -q good other/a\n"],
    ["README.md", "A note.\n"],
  ),
  fc.tuple(testFile, fc.constantFrom(...ALONE, ...SHARING, null)),
);
const history = fc.record({
  tests: fc.array(fc.constantFrom(...ALONE, SHARING[1]), { minLength: 6, maxLength: 6 }),
  changes: fc.array(fc.array(edit, { minLength: 1, maxLength: 2 }), { minLength: 3, maxLength: 3 }),
});

const gistOf = ({ verdict_digest, codes, tests }) => ({
  verdict_digest,
  codes,
  tests: tests && { ...tests, reused: 0 },
});

test("cold, warm and sharded reviews of made-up histories agree", { timeout: 3_600_000 }, async () => {
  let reused = 0;
  const agree = async ({ tests, changes }) => {
    const files = { ...FILES, ...Object.fromEntries(tests.map((text, n) => [`test/${n}.test.sh`, text])) };
    const { repo, fixture, branch, reviewHead } = createProject(files, { test: { ...STEP, shards: 3 } });
    let sharesState = false;
    for (const [index, edits] of changes.entries()) {
      const head = branch({ ...Object.fromEntries(edits), [`notes/${index}`]: "" });
      const cold = await reviewHead(head, { hints: undefined });
      const warm = await reviewHead(head);
      expect(gistOf(warm)).toEqual(gistOf(cold));
      reused += warm.tests?.reused ?? 0;
      // Shards take `isolated` at its word.
      sharesState ||= edits.some(([, text]) => SHARING.includes(text));
      const sharded = sharesState ? cold : await reviewHead(head, { hints: undefined, peers: peersOn(fixture) });
      expect(gistOf(sharded)).toEqual(gistOf(cold));
      if (cold.outcome !== "rejected") repo.git("merge", "-q", head);
    }
  };
  const { VETO_TEST_SEED = 1, VETO_TEST_HISTORIES = 3 } = process.env;
  const runs = { seed: Number(VETO_TEST_SEED), numRuns: Number(VETO_TEST_HISTORIES), endOnFailure: true };
  await fc.assert(fc.asyncProperty(history, agree), runs);
  expect(reused).toBeGreaterThan(0);
});
