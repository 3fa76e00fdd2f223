import { expect, test } from "vitest";
import { redisForTest } from "../../../../test/support/redis.ts";
import { PREFIX } from "../ledger/layout.ts";
import { PendingOutput } from "./pending-output.ts";
import { LiveReview, liveLogOf } from "./progress.ts";
import { announceWorker, listWorkers } from "./workers.ts";

test("pending output keeps its end, counts what it drops, and never splits a character", () => {
  const output = new PendingOutput(4);
  for (const digit of "0123456789ab") output.add(Buffer.from(digit));
  expect(output.take()).toBe("\n[veto: 8 bytes are left out of the live log]\n89ab");
  const bytes = Buffer.from("é");
  output.add(bytes.subarray(0, 1));
  expect(output.take()).toBe("");
  output.add(bytes.subarray(1));
  expect(output.take()).toBe("é");
});

test("a live log is bounded, tells a slow reader what it missed, and leaves nothing behind for good", async () => {
  const { admin } = await redisForTest();
  const live = new LiveReview(admin, { tenant: "red", id: "x" }, { worker: "w", attempt: 1 });
  const read = (after?) => liveLogOf(admin, "red", "x", after);
  const print = async (text) => {
    const { next_cursor } = await read();
    live.print(text);
    await expect.poll(() => read(next_cursor), { timeout: 30_000 }).toMatchObject({ text, cut: false });
  };
  await print("first\n");
  const early = await read();
  for (const letter of "abcde") await print(letter.repeat(60_000));
  for (const late of [await read(), await read(early.next_cursor)])
    expect([late.cut, late.text.length, late.text[0]]).toEqual([true, 240_000, "b"]);
  expect(await liveLogOf(admin, "blue", "x")).toEqual({ text: "", cut: false, next_cursor: "0-0" });
  await live.end({ again: false });
  const lives = await Promise.all((await admin.keys("*")).map((key) => admin.ttl(key)));
  expect(lives.map((seconds) => seconds > 0 && seconds < 60)).toEqual([true]);
});

test("a worker is listed until it stops, or until it has been silent for too long", async () => {
  const { admin } = await redisForTest();
  const names = async () => (await listWorkers(admin, "red")).map(({ name }) => name);
  const [a, b] = ["a", "b"].map((name) => announceWorker(admin, () => ({ name, labels: [], slots: 1, reviews: [] })));
  await expect.poll(names).toEqual(["a", "b"]);
  await a.stop();
  expect(await names()).toEqual(["b"]);
  await b.stop();
  const [said, seen] = [`${PREFIX}workers`, `${PREFIX}workers-seen`];
  await admin.multi().hset(said, "dead", "{}").zadd(seen, 1, "dead").exec();
  expect([await names(), await admin.keys("*")]).toEqual([[], []]);
});
