import { expect, test } from "vitest";
import { standingOf } from "./series.ts";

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
