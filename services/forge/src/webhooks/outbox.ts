// What one endpoint is owed, as plain data and the rules that change it.
import { z } from "zod";
import type { Failure } from "./deliver.ts";

/** With the default backoff of 2 s, the last attempt is made after 18 hours. */
export const ATTEMPTS = 16;
/** Later events wait in the tenant's log, which has a bound of its own. */
export const MOST_HELD = 100;
const MOST_AT_ONCE = 8;
/** After this many failures in a row, one delivery at a time tries whether the endpoint is back. */
const BREAKER_FAILURES = 5;
const LONGEST_PAUSE_MS = 3_600_000;

const deliverySchema = z.object({ id: z.string(), body: z.string(), attempts: z.int(), dueMs: z.number() });
export type Delivery = z.infer<typeof deliverySchema>;

export const outboxSchema = z.object({
  /** The events up to here have been taken from the log. */
  cursor: z.string(),
  held: z.array(deliverySchema),
  failuresInRow: z.int(),
  pausedUntilMs: z.number(),
});
export type Outbox = z.infer<typeof outboxSchema>;

export function dueDeliveries({ held, failuresInRow, pausedUntilMs }: Outbox, nowMs: number): Delivery[] {
  if (nowMs < pausedUntilMs) return [];
  // The least tried go first, so that a few events that the endpoint chokes on do not keep the breaker open.
  const due = held.filter(({ dueMs }) => dueMs <= nowMs).sort((one, other) => one.attempts - other.attempts);
  return due.slice(0, failuresInRow < BREAKER_FAILURES ? MOST_AT_ONCE : 1);
}

export function noteAttempt(
  outbox: Outbox,
  delivery: Delivery,
  failure: Failure | undefined,
  { nowMs, backoffMs }: { nowMs: number; backoffMs: number },
): "delivered" | "retried" | "failed" {
  delivery.dueMs = nowMs + backoffMs * 2 ** delivery.attempts;
  delivery.attempts += 1;
  outbox.failuresInRow = failure ? outbox.failuresInRow + 1 : 0;
  const beyond = outbox.failuresInRow - BREAKER_FAILURES;
  const pauseMs = Math.max(failure?.retryAfterMs ?? 0, beyond < 0 ? 0 : backoffMs * 2 ** beyond);
  outbox.pausedUntilMs = Math.max(outbox.pausedUntilMs, nowMs + Math.min(pauseMs, LONGEST_PAUSE_MS));
  if (failure && delivery.attempts < ATTEMPTS) return "retried";
  outbox.held = outbox.held.filter((one) => one !== delivery);
  return failure ? "failed" : "delivered";
}
