import { expect, onTestFinished, test, vi } from "vitest";
import { startDeadline } from "./deadline.ts";

test.each([
  [0, 10_000, undefined],
  [500, 10_000, undefined],
  [3000, 13_250, undefined],
  [6000, 10_000, 6250],
  [60_000, 61_250, 60_250],
])("with a pause of %i ms, a limit of 10 s ends after %i ms, and tells of a pause of %s", (pauseMs, endMs, told) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  const began = Date.now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => Date.now());
  onTestFinished(() => void (vi.useRealTimers() && clock.mockRestore()));
  const ends = [];
  startDeadline(10_000, (pausedMs) => ends.push([Date.now() - began, pausedMs]));
  vi.advanceTimersByTime(1000);
  vi.setSystemTime(Date.now() + pauseMs);
  vi.runAllTimers();
  expect(ends).toEqual([[endMs, told]]);
});
