// Whether one Redis, one producer and one finalizer can feed 1,000 workers.
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { approvals, cpuSeconds, secondsToReview, submit, withRig } from "./fleet/rig.mjs";
import { change, createRepository } from "./review.mjs";

const [WORKERS, PROCESSES, REVIEW_MS] = [1000, 3, 10_000];
/** In reviews' lengths. The rate is taken once every worker has started, and while tasks still wait. */
const [WARM_UP, COUNTED] = [3, 4];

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
        env: { ...env, VETO_DATA: join(folder, `stand-ins-${++serial}`), VETO_LOG_LEVEL: "fatal" },
        stdio: ["ignore", "inherit", "inherit", "ipc"],
      });
      await once(child, "message");
    };
    const repo = join(folder, "repo");
    const base = await createRepository(repo, { "notes.js": "\n" });
    const head = await change(repo, base, "notes.js", 1);
    const task = { kind: "commit", repo, base, head, commands: { test: "true" }, review: { pass: true } };
    const [producer, finalizer] = await Promise.all([start("producer"), start("finalizer"), startStandIns(1)]);
    const tasks = (count) => Array.from({ length: count }, () => ({ ...task, id: `change-${++serial}` }));
    const one = 2 / (await secondsToReview(producer, tasks(2)));
    await Promise.all(Array.from({ length: PROCESSES }, () => startStandIns((WORKERS - 1) / PROCESSES)));

    const parts = { Redis: redisPid, producer: producer.pid, finalizer: finalizer.pid };
    await submit(producer, tasks(WORKERS * (WARM_UP + COUNTED + 2)));
    await sleep(WARM_UP * REVIEW_MS);
    const [before, signed, startedAt] = [
      Object.values(parts).map(cpuSeconds),
      await approvals(producer),
      performance.now(),
    ];
    await sleep(COUNTED * REVIEW_MS);
    const count = (await approvals(producer)) - signed;
    const seconds = (performance.now() - startedAt) / 1000;
    const loads = Object.entries(parts).map(
      ([name, pid], at) => `${name} ${Math.round((100 * (cpuSeconds(pid) - before[at])) / seconds)}%`,
    );
    const info = await redis.info();
    const [links, bytes] = ["connected_clients", "used_memory_peak"].map((name) =>
      Number(info.split(`${name}:`)[1].split("\r")[0]),
    );
    const ratio = count / seconds / (WORKERS * one);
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
