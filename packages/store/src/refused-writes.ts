import type { StoreError } from "./errors.ts";

/** Longer than a writer pauses between tries, so that a store stays down for as long as someone is refused. */
const REMEMBERED_MS = 2000;

/** A nearly full store takes a probe's few bytes and refuses a log. So a probe also fails for a refusal just before. */
export class RefusedWrites {
  #last: { error: StoreError; atMs: number } | undefined;

  note(error: StoreError): StoreError {
    this.#last = { error, atMs: performance.now() };
    return error;
  }

  assertNone(): void {
    if (this.#last && performance.now() - this.#last.atMs < REMEMBERED_MS) throw this.#last.error;
  }
}
