import type { Records } from "@veto/store";
import { z } from "zod";
import type { State } from "../state.ts";
import { landingSchema, newQueue, wishSchema } from "./queue.ts";

const backupSchema = z.object({
  schema: z.literal("veto.queues.v1"),
  queues: z.array(z.object({ branch: z.string(), entries: z.array(wishSchema), landing: landingSchema.optional() })),
});

/** Keeps in the store who asked for which merge, so that the queues outlive Redis. Builds are simply made again. */
export class QueueBackup {
  readonly #records: Records;
  readonly #key: string;
  #kept: string | undefined;

  constructor(records: Records, key: string) {
    this.#records = records;
    this.#key = key;
  }

  async restore(state: State): Promise<void> {
    const backup = backupSchema.nullish().parse(await this.#records.get(this.#key));
    for (const { branch, entries, landing } of backup?.queues ?? []) {
      state.queues.set(branch, { ...newQueue(landing?.tip ?? ""), entries, landing });
    }
  }

  async keep({ queues }: State): Promise<void> {
    const all = [...queues].map(([branch, queue]) => ({ branch, ...queue }));
    const backup = backupSchema.parse({ schema: "veto.queues.v1", queues: all });
    const json = JSON.stringify(backup);
    if (json === this.#kept) return;
    await this.#records.put(this.#key, backup);
    this.#kept = json;
  }
}
