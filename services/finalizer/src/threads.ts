import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { type Consumer, type Fleet, type Part, PREFIX, repeat, within } from "@veto/fleet";
import { packageRoot } from "@veto/installation";
import type { Tally } from "./metrics.ts";

const LOOK_MS = 250;
const ANSWER_MS = 2000;
/** A thread takes about as long to start as this many reports take to sign, and it keeps its memory. */
const BACKLOG = 1000;

export type ThreadData = Pick<Fleet, "settings" | "env"> & { name: string };
export type ThreadMessage = { log: string } | { tallies: Tally[] };

interface Options {
  most: number;
  count(tallies: Tally[]): void;
  /** The main thread has the other services to run, so its consumer stands by once a thread signs, until one ends. */
  main: Consumer;
}

/** Starts one more finalizer in this process, up to `most`, each time that it finds a backlog. */
export function startThreads(fleet: Fleet, { most, count, main }: Options): Part {
  const { redis, settings, env, service } = fleet;
  const threads: { thread: Worker; ended: Promise<unknown> }[] = [];
  const look = async (): Promise<void> => {
    if (threads.length >= most) return;
    const waiting = Promise.all(["inspect", "finalize"].map((queue) => redis.zcard(`${PREFIX}in:${queue}`)));
    if ((await within(ANSWER_MS, waiting)).reduce((sum, tasks) => sum + tasks) < BACKLOG) return;
    const workerData: ThreadData = { name: service.name, settings, env: { ...env } };
    const thread = new Worker(join(packageRoot(), "dist/finalizer-thread.js"), { workerData });
    thread.on("message", (message: ThreadMessage) => {
      if ("log" in message) return service.writeLog(message.log);
      count(message.tallies);
      main.standBy(true);
    });
    thread.on("exit", () => main.standBy(false));
    // Its jobs come back when their locks run out.
    thread.on("error", (err) => service.log.error({ err }, "a finalizer's thread failed"));
    threads.push({ thread, ended: new Promise((resolve) => thread.once("exit", resolve)) });
    service.log.info({ threads: threads.length }, "started another thread to sign the backlog");
  };
  const looks = repeat(LOOK_MS, look, (err) => service.log.debug({ err }, "the backlog was not read"));
  return {
    async stop() {
      await looks.stop();
      for (const { thread } of threads) thread.postMessage("stop");
      await Promise.all(threads.map(({ ended }) => ended));
    },
  };
}
