import { expect, test } from "vitest";
import { attemptsAmong, standingOf } from "./series.ts";

/** A score in brackets was defaulted. */
const attempts = (scores) =>
  scores.map((score) => ({
    score: [score].flat()[0],
    defaulted: Array.isArray(score),
    plateau_rule: { window: 3, min_gain: 0.02 },
  }));

test.each([
  [[0.4, 0.41], false],
  [[0.4, 0.41, 0.41], true],
  [[0.4, 0.41, 0.42], false],
  [[0.1, 0.8, 0.8, 0.7], true],
  [[0.1, 0.1, [0.5]], true],
  [[[0], 0.6, 0.6], true],
  [[[0.5], 0.1, 0.3], false],
  [[0.4, null, 0.4], false],
])("%j: plateau is %s", (scores, plateau) => {
  const score_history = scores.flat().filter((score) => score !== null);
  expect(standingOf("s", attempts(scores))).toEqual({ name: "s", attempt: scores.length, score_history, plateau });
});

test("a review that follows a sign-off gives its attempt a new id and outcome, and is none of its own", () => {
  const entries = [
    { id: "a", outcome: "inconclusive", score: 0.4 },
    { id: "b", outcome: "rejected", score: 0.5 },
    { id: "a2", outcome: "inconclusive", score: null, follows: "a" },
    { id: "a3", outcome: "approved", score: null, follows: "a2" },
  ];
  expect(attemptsAmong(entries)).toEqual([
    { id: "a3", outcome: "approved", score: 0.4, signed_off: ["a", "a2"] },
    entries[1],
  ]);
  expect(standingOf("s", entries)).toMatchObject({ attempt: 2, score_history: [0.4, 0.5] });
});
