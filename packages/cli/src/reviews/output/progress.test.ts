import { expect, onTestFinished, test, vi } from "vitest";
import { withProgress } from "./progress.ts";

async function shownAfter(ms, isTTY) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let err = "";
  await withProgress({ env: {}, stderr: { isTTY, write: (text) => (err += text) } }, async (say) => {
    say("running the tests");
    vi.advanceTimersByTime(ms);
  });
  vi.advanceTimersByTime(60_000);
  return err;
}

test("a terminal gets one line, which is cleared at the end", async () => {
  expect(await shownAfter(250, true)).toBe("\r\u001b[2Krunning the tests (0 s)\r\u001b[2K");
});

test("a log gets a line now and then, and none for quick work", async () => {
  expect(await shownAfter(31_000, false)).toBe("running the tests (15 s)\nrunning the tests (30 s)\n");
  expect(await shownAfter(5000, false)).toBe("");
});
