import { expect, test } from "vitest";
import { Slots } from "./slots.ts";

test("a job that lent its slot gets the next free one, before any new job", async () => {
  const slots = new Slots(1);
  const lender = slots.take("run");
  lender.lend();
  const borrower = slots.take("run");
  const reclaimed = lender.reclaim(new AbortController().signal);
  borrower.release();
  expect(slots.freeFor("run")).toBe(0);
  await reclaimed;
  expect(slots.busy).toBe(1);
  lender.release();
  expect(slots.freeFor("run")).toBe(1);
});

test("a job that is stopped while it waits for its slot leaves none taken", async () => {
  const [slots, stop] = [new Slots(1), new AbortController()];
  const lender = slots.take("run");
  lender.lend();
  const borrower = slots.take("run");
  const reclaimed = lender.reclaim(stop.signal);
  stop.abort();
  await expect(reclaimed).rejects.toThrow();
  for (const slot of [lender, borrower]) slot.release();
  expect([slots.busy, slots.freeFor("run")]).toEqual([0, 1]);
});

test("a queue that was turned away has the next slot, unless it no longer wants it", async () => {
  const slots = new Slots(1);
  const first = slots.take("run");
  expect(slots.take("run+gpu")).toBeUndefined();
  first.release();
  expect([slots.freeFor("run"), slots.freeFor("run+gpu")]).toEqual([0, 1]);
  await expect.poll(() => slots.freeFor("run")).toBe(1);
});
