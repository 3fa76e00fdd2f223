import { messageOf } from "@veto/core";
import { Webhook } from "standardwebhooks";

const TIMEOUT_MS = 15_000;

export interface Failure {
  why: string;
  /** The endpoint answered 410, and wants no more. */
  isGone?: boolean;
  /** The pause that it asked for. */
  retryAfterMs?: number;
}

/** One attempt, signed as Standard Webhooks says. */
export async function deliver(
  { url, secret, signal }: { url: string; secret: string; signal: AbortSignal },
  { id, body }: { id: string; body: string },
): Promise<Failure | undefined> {
  const now = new Date();
  const headers = {
    "content-type": "application/json",
    "user-agent": "veto",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, now, body),
  };
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    // A redirect could lead out of VETO_ALLOWED_WEBHOOKS.
    const response = await fetch(url, {
      method: "POST",
      headers,
      body,
      redirect: "manual",
      signal: AbortSignal.any([signal, timeout]),
    });
    await response.body?.cancel();
    if (response.ok) return undefined;
    const retryAfterMs = readRetryAfter(response.headers.get("retry-after") ?? "");
    return { why: `the endpoint answers ${response.status}`, isGone: response.status === 410, retryAfterMs };
  } catch (error) {
    return {
      why: timeout.aborted
        ? "the endpoint does not answer"
        : messageOf((error instanceof Error && error.cause) || error),
    };
  }
}

/** It is a number of seconds, or a date. */
function readRetryAfter(header: string): number {
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}
