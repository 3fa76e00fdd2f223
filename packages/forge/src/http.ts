import { clipped, messageOf } from "@veto/core";
import { z } from "zod";

/** A request has ended, one way or the other, this long after it was sent. */
export const REQUEST_TIMEOUT_MS = 60_000;
/** GitHub asks for at least this when it names no time. */
const DEFAULT_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 3_600_000;

export class ForgeError extends Error {
  override name = "ForgeError";
  /** Undefined if there was no usable answer, and 429 for every kind of rate limit. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/**
 * The `fetch` of one forge. It throws ForgeError for any answer but success, and sends nothing while a rate limit lasts.
 * It never waits or retries: a merge that was held back would go out on the strength of facts that are no longer true.
 */
export function forgeFetch(): typeof fetch {
  let pausedUntilMs = 0;
  const limited = (): ForgeError =>
    new ForgeError(`the forge's rate limit lasts until ${new Date(pausedUntilMs).toISOString()}`, 429);
  return async (url, init) => {
    if (Date.now() < pausedUntilMs) throw limited();
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }).catch((error) => {
      throw new ForgeError(`cannot reach ${new URL(String(url)).origin}: ${messageOf(error.cause ?? error)}`);
    });
    if (response.ok) return response;
    const message = complaintIn(await response.text().catch(() => "")) || response.statusText;
    const pauseMs = pauseAskedBy(response, message);
    if (pauseMs === undefined) throw new ForgeError(message, response.status);
    pausedUntilMs = Date.now() + Math.min(pauseMs, LONGEST_PAUSE_MS);
    throw limited();
  };
}

function pauseAskedBy({ status, headers }: Response, message: string): number | undefined {
  if (status !== 429 && !(status === 403 && /rate limit/i.test(message))) return undefined;
  const retryAfterS = Number(headers.get("retry-after"));
  if (retryAfterS > 0) return retryAfterS * 1000;
  const resetS = headers.get("x-ratelimit-remaining") === "0" ? Number(headers.get("x-ratelimit-reset")) : 0;
  return resetS > 0 ? Math.max(1000, resetS * 1000 - Date.now()) : DEFAULT_PAUSE_MS;
}

function complaintIn(body: string): string {
  try {
    const { message, error } = JSON.parse(body);
    return clipped(typeof message === "string" ? message : JSON.stringify(message ?? error), 300);
  } catch {
    return "";
  }
}

/** The clients wrap what their `fetch` throws. */
export function asForgeError(error: unknown): never {
  if (error instanceof ForgeError) throw error;
  throw error instanceof Error && error.cause instanceof ForgeError ? error.cause : new ForgeError(messageOf(error));
}

/** For `catch`: a 404 becomes undefined. */
export function ifAbsent(error: unknown): undefined {
  if (error instanceof ForgeError && error.status === 404) return undefined;
  throw error;
}

export function parseAnswer<Schema extends z.ZodType>(schema: Schema, answer: unknown): z.output<Schema> {
  const result = schema.safeParse(answer);
  if (result.success) return result.data;
  throw new ForgeError(`the forge's answer has an unexpected form: ${clipped(z.prettifyError(result.error), 300)}`);
}
