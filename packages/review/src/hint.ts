import { digestOf } from "@veto/core";
import type { z } from "zod";
import type { Review } from "./options.ts";

const KEPT_S = 14 * 86_400;

/** What earlier reviews of a repository noted for later ones. It only saves time, so it may be absent or lost. */
export class Hint<Value> {
  readonly #key: string;

  constructor(
    private readonly review: Review,
    name: unknown[],
    private readonly schema: z.ZodType<Value>,
  ) {
    this.#key = digestOf([review.assignment.tenant, review.subject.repo, ...name]);
  }

  async get(): Promise<Value | undefined> {
    return this.schema.safeParse(await this.review.caller.hints?.get(this.#key)).data;
  }

  async set(value: Value, keptS = KEPT_S): Promise<void> {
    await this.review.caller.hints?.set(this.#key, value, keptS);
  }
}
