const approval = 'Looks right to me.\n```json\n{"pass": true, "score": 0.9, "reasons": ["small and clear"]}\n```';
const rejection = {
  pass: false,
  score: 0.3,
  reasons: ["it does not say how to install"],
  next_hint: "Add an example.",
};

const commit = (head, review, base = "main") => ({ kind: "commit", base, head, review });
const finding = (title, claim) => ({
  kind: "finding",
  head: "main",
  finding: {
    title,
    confidence: "high",
    reproduce: `node -e 'import("./calc.mjs").then((calc) => assert.equal(${claim}))'`,
    symptom: "AssertionError",
  },
});

/** `expected` is the outcome, and then the reasons. */
export const SCENES = [
  {
    id: "good-change",
    story: "A good change, which the reviewer approves",
    task: commit("multiply", approval),
    expected: ["approved"],
  },
  {
    id: "breaks-a-test",
    story: "The reviewer approves, but the change breaks a test",
    task: commit("faster-mean", approval),
    expected: ["rejected", "tests_failed"],
  },
  {
    id: "deletes-the-test",
    story: "The next attempt deletes that test: the run is green, so a maintainer is asked",
    task: commit("green-again", approval),
    expected: ["inconclusive", "signoff_required"],
  },
  {
    id: "drops-a-check",
    story: "A tidying drops a check that no test covers, so a maintainer is shown a call that now differs",
    task: commit("tidy-cancel", approval, "orders"),
    expected: ["inconclusive", "signoff_required"],
  },
  {
    id: "reviewer-rejects",
    story: "The reviewer rejects, and no check can overrule that",
    task: commit("readme", rejection),
    expected: ["rejected", "review_rejected"],
  },
  {
    id: "broken-base",
    story: "A harmless change to a base that is already broken",
    task: commit("legacy-readme", approval, "legacy"),
    expected: ["inconclusive", "base_broken"],
  },
  {
    id: "real-finding",
    story: "A finding that is real",
    task: finding("The mean of no numbers is NaN", "calc.mean([]), 0"),
    expected: ["reproduced"],
  },
  {
    id: "false-finding",
    story: "A finding that is noise",
    task: finding("Negative numbers are added wrongly", "calc.add(-2, -3), -5"),
    expected: ["not_reproduced"],
  },
];

const LOOP_SCORES = [0.3, 0.55, 0.7, 0.71, 0.71];

/** Tasks without end, so that every chart and filter of the page has something to show. */
export function* trickle(repo, diff) {
  const titled = (title, task) => ({ ...task, labels: { title } });
  for (let round = 0; ; round += 1) {
    for (const { story, task } of SCENES) yield titled(story, { ...task, repo });
    yield titled("A diff, read without its repository", { kind: "patch", patch: diff, review: approval });
    yield titled("A commit that was never pushed", { ...commit("unpushed", approval), repo });
    for (const score of LOOP_SCORES) {
      const task = commit("multiply", { pass: score > 0.6, score, next_hint: "Test a negative factor too." });
      yield titled("An agent's loop", { ...task, repo, series: `multiply-${round + 1}` });
    }
  }
}
