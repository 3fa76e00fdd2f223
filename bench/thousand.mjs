// Whether one Redis, one producer and one finalizer can feed 1,000 workers.
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { cpuSeconds, secondsToReview, withRig } from "./fleet/rig.mjs";
import { change, createRepository } from "./review.mjs";

const [WORKERS, PROCESSES, REVIEW_MS, TASKS_A_WORKER] = [1000, 3, 10_000, 5];

export default function thousand() {
  return withRig(async ({ folder, env, redis, redisPid, launch, start }) => {
    const outfile = join(folder, "stand-ins.mjs");
    await build({
      entryPoints: [fileURLToPath(new URL("fleet/stand-ins.mjs", import.meta.url))],
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      banner: { js: `const require = (await import("node:module")).createRequire(import.meta.url);` },
    });
    let serial = 0;
    const startStandIns = async (count) => {
      const child = launch(process.execPath, [outfile, count, REVIEW_MS], {
        env: { ...env, VETO_DATA: join(folder, `stand-ins-${++serial}`), VETO_LOG_LEVEL: "warn" },
        stdio: ["ignore", "inherit", "inherit", "ipc"],
      });
      await once(child, "message");
    };
    const repo = join(folder, "repo");
    const base = await createRepository(repo, { "notes.js": "\n" });
    const head = await change(repo, base, "notes.js", 1);
    const task = { kind: "commit", repo, base, head, commands: { test: "true" }, review: { pass: true } };
    const [producer, finalizer] = await Promise.all([start("producer"), start("finalizer"), startStandIns(1)]);
    const rateOf = async (count) => {
      const tasks = Array.from({ length: count }, () => ({ ...task, id: `change-${++serial}` }));
      return count / (await secondsToReview(producer, tasks));
    };
    const one = await rateOf(2);
    await Promise.all(Array.from({ length: PROCESSES }, () => startStandIns((WORKERS - 1) / PROCESSES)));

    const parts = { Redis: redisPid, producer: producer.pid, finalizer: finalizer.pid };
    const before = Object.values(parts).map(cpuSeconds);
    const rate = await rateOf(WORKERS * TASKS_A_WORKER);
    const seconds = (WORKERS * TASKS_A_WORKER) / rate;
    const loads = Object.entries(parts).map(
      ([name, pid], at) => `${name} ${Math.round((100 * (cpuSeconds(pid) - before[at])) / seconds)}%`,
    );
    const info = await redis.info();
    const [links, bytes] = ["connected_clients", "used_memory_peak"].map((name) =>
      Number(info.split(`${name}:`)[1].split("\r")[0]),
    );
    const ratio = rate / (WORKERS * one);
    return [
      {
        work: "1,000 stand-in workers on reviews of 10 s",
        baseline: `1,000 times one worker: ${(WORKERS * one).toFixed(1)} reviews a second`,
        measured: `${ratio.toFixed(2)} of that; of one core, ${loads.join(", ")}; ${links} connections to Redis, in ${Math.round(bytes / 2 ** 20)} MB`,
        reach: "0.9 of that",
        holds: ratio >= 0.9,
      },
    ];
  });
}
