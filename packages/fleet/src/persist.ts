import { setTimeout as sleep } from "node:timers/promises";
import { StoreError } from "@veto/store";
import type { Fleet } from "./fleet.ts";
import { Unavailable } from "./service/index.ts";

const PAUSE_MS = 500;
/** Failing this often while everything is up is no outage, and waiting will not fix it. */
const TRIES_WHILE_UP = 5;

export function isOutage(error: unknown): boolean {
  return error instanceof StoreError || error instanceof Unavailable;
}

/** Sits out an outage of Redis or the store, so that work already done is not thrown away. */
export async function persist<Result>(fleet: Fleet, signal: AbortSignal, step: () => Promise<Result>): Promise<Result> {
  for (let triesWhileUp = 1; ; ) {
    try {
      return await step();
    } catch (error) {
      if (!isOutage(error)) throw error;
      const problems = await fleet.service.monitor.problems(["redis", "store"], 0);
      if (Object.keys(problems).length === 0 && ++triesWhileUp > TRIES_WHILE_UP) throw error;
      await sleep(PAUSE_MS, undefined, { signal });
    }
  }
}
