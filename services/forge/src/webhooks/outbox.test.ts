import { expect, test } from "vitest";
import { ATTEMPTS, dueDeliveries, noteAttempt } from "./outbox.ts";

const outboxOf = (count) => ({
  held: Array.from({ length: count }, (_, id) => ({ id, attempts: 0, dueMs: 0 })),
  ...{ failuresInRow: 0, pausedUntilMs: 0 },
});
function round(outbox, nowMs, answer) {
  return dueDeliveries(outbox, nowMs).map((one) => noteAttempt(outbox, one, answer(one), { nowMs, backoffMs: 10 }));
}

test("a silent endpoint gets eight at once, then one after each longer pause, and eight again once it answers", () => {
  const outbox = outboxOf(100);
  const silent = () => ({ why: "silence" });
  expect([0, 79, 80, 239, 240].map((nowMs) => round(outbox, nowMs, silent).length)).toEqual([8, 0, 1, 0, 1]);
  expect([560, 560].map((nowMs) => round(outbox, nowMs, () => undefined).length)).toEqual([1, 8]);
});

test("Retry-After pauses the whole endpoint", () => {
  const outbox = outboxOf(9);
  round(outbox, 0, ({ id }) => (id === 0 ? { retryAfterMs: 5000 } : undefined));
  expect([dueDeliveries(outbox, 4999).length, dueDeliveries(outbox, 5000).length]).toEqual([0, 2]);
});

test("an event that is never accepted is given up", () => {
  const outbox = outboxOf(1);
  const results = Array.from({ length: ATTEMPTS + 1 }, (_, at) => round(outbox, at * 1e7, () => ({}))).flat();
  expect([results.length, results.at(-1), outbox.held]).toEqual([ATTEMPTS, "failed", []]);
});
