// What the fleet costs beyond its queue: diff-only reviews, over HTTP to signed manifests.
import { Queue, Worker } from "bullmq";
import { diffTasks, median, secondsToReview, submit, withRig } from "./fleet/rig.mjs";

const TURNS = 3;
const SERVICES = ["producer", "worker", "finalizer"];

/** The same payloads through two queues whose workers only pass them on. */
async function bareSeconds({ connect }, payloads) {
  const connection = connect();
  const [first, second] = ["first", "second"].map((name) => new Queue(name, { connection }));
  const options = { connection, concurrency: 64, removeOnComplete: { count: 0 } };
  const workers = [
    new Worker("first", async ({ data }) => void (await second.add("task", data)), options),
    new Worker("second", async () => {}, options),
  ];
  await Promise.all(workers.map((worker) => worker.waitUntilReady()));
  let left = payloads.length;
  const finished = new Promise((resolve) => workers[1].on("completed", () => --left === 0 && resolve()));
  const startedAt = performance.now();
  for (let at = 0; at < payloads.length; at += 1000) {
    await first.addBulk(payloads.slice(at, at + 1000).map((data) => ({ name: "task", data })));
  }
  await finished;
  const seconds = (performance.now() - startedAt) / 1000;
  await Promise.all([...workers, first, second].map((part) => part.close()));
  connection.disconnect();
  return seconds;
}

async function bytesPerWaitingTask({ redis, start }, waiting) {
  const producer = await start("producer");
  const used = async () => Number(/used_memory:(\d+)/.exec(await redis.info("memory"))[1]);
  const before = await used();
  await submit(producer, waiting);
  return ((await used()) - before) / waiting.length;
}

async function throughUp(rig) {
  const up = await rig.start("up");
  const rounds = [];
  while (rounds.length < 2 * TURNS)
    rounds.push([await bareSeconds(rig, diffTasks(10_000)), await secondsToReview(up, diffTasks(10_000))]);
  const [bare, rate] = [0, 1].map((at) => 10_000 / median(rounds.map((round) => round[at])));
  return { bare, rate, ratio: median(rounds.map(([bare, own]) => bare / own)) };
}

export default async function fleet() {
  const { bare, small, ratio, scale, peaks } = await withRig(async (rig) => {
    const services = await Promise.all(SERVICES.map(rig.start));
    const rate = async (count) => count / (await secondsToReview(services[0], diffTasks(count)));
    const round = async () => ({
      bare: 10_000 / (await bareSeconds(rig, diffTasks(10_000))),
      small: await rate(10_000),
    });
    // A shared machine changes speed from minute to minute, so each figure is held against those nearest in time.
    const rounds = [];
    const scales = [];
    for (let turn = 0; turn < TURNS; turn += 1) {
      const [before, large, after] = [await round(), await rate(100_000), await round()];
      rounds.push(before, after);
      scales.push(large / ((before.small + after.small) / 2));
    }
    return {
      bare: median(rounds.map(({ bare }) => bare)),
      small: median(rounds.map(({ small }) => small)),
      ratio: median(rounds.map(({ bare, small }) => small / bare)),
      scale: median(scales),
      peaks: services.map(({ peakMb }) => Math.round(peakMb())),
    };
  });
  const up = await withRig(throughUp);
  const bytes = await withRig((rig) => bytesPerWaitingTask(rig, diffTasks(100_000)));
  const memory = SERVICES.map((name, index) => `${name} ${peaks[index]} MB`).join(", ");
  return [
    {
      work: "10,000 diff-only reviews, over HTTP to signed manifests, in three processes",
      baseline: `two bare BullMQ queues: ${Math.round(bare)} a second`,
      measured: `${ratio.toFixed(2)} of its rate (${Math.round(small)} a second)`,
      reach: "1.0 of its rate",
      holds: ratio >= 1,
    },
    {
      work: "The same through `veto up`",
      baseline: `two bare BullMQ queues: ${Math.round(up.bare)} a second`,
      measured: `${up.ratio.toFixed(2)} of its rate (${Math.round(up.rate)} a second)`,
      reach: "0.8 of its rate",
      holds: up.ratio >= 0.8,
    },
    {
      work: "100,000 diff-only reviews, in three processes",
      baseline: "the rate at 10,000",
      measured: `${scale.toFixed(2)}; ${memory}; ${Math.round(bytes)} bytes of Redis for a waiting task`,
      reach: "0.9; each service under 250 MB; under 2 KB",
      holds: scale >= 0.9 && Math.max(...peaks) < 250 && bytes < 2000,
    },
  ];
}
