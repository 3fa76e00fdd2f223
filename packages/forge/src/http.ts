import { clipped, InputError, messageOf } from "@veto/core";
import { z } from "zod";

/** A request has ended, one way or the other, this long after it was sent. */
export const REQUEST_TIMEOUT_MS = 60_000;
/** GitHub asks for at least this when it names no time. */
const DEFAULT_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 3_600_000;
const REDIRECTS = [301, 302, 307, 308];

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
 * The `fetch` for one rate limit. It throws ForgeError if there is no answer, and sends nothing while a limit lasts.
 * It never waits or retries: a merge that was held back would go out on the strength of facts that are no longer true.
 */
export function forgeFetch(): typeof fetch {
  let pausedUntilMs = 0;
  const limited = (): ForgeError =>
    new ForgeError(`the forge's rate limit lasts until ${new Date(pausedUntilMs).toISOString()}`, 429);
  return async (url, init) => {
    if (Date.now() < pausedUntilMs) throw limited();
    const response = await followingRename(new URL(String(url)), init);
    const pauseMs = await pauseAskedBy(response);
    if (pauseMs === undefined) return response;
    pausedUntilMs = Date.now() + Math.min(pauseMs, LONGEST_PAUSE_MS);
    throw limited();
  };
}

/** A renamed repository answers with a redirect, after which `fetch` itself would send a write as a read. */
async function followingRename(url: URL, init: RequestInit | undefined): Promise<Response> {
  const send = (to: URL): Promise<Response> =>
    fetch(to, { ...init, redirect: "manual", signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }).catch((error) => {
      throw new ForgeError(`cannot reach ${to.origin}: ${messageOf(error.cause ?? error)}`);
    });
  const response = await send(url);
  if (!REDIRECTS.includes(response.status)) return response;
  await response.body?.cancel();
  const moved = new URL(response.headers.get("location") ?? "", url);
  if (moved.origin !== url.origin) throw new ForgeError(`${url.origin} redirects to ${moved.origin}; use that address`);
  return send(moved);
}

async function pauseAskedBy(response: Response): Promise<number | undefined> {
  const { status, headers } = response;
  if (status !== 429 && !(status === 403 && /rate limit/i.test(await response.clone().text()))) return undefined;
  const retryAfterS = Number(headers.get("retry-after"));
  if (retryAfterS > 0) return retryAfterS * 1000;
  const resetS = headers.get("x-ratelimit-remaining") === "0" ? Number(headers.get("x-ratelimit-reset")) : 0;
  return resetS > 0 ? Math.max(1000, resetS * 1000 - Date.now()) : DEFAULT_PAUSE_MS;
}

/** Throws ForgeError for any answer but success. */
export async function successful(response: Response): Promise<Response> {
  if (response.ok) return response;
  const { message, error } = Object(await response.json().catch(() => undefined));
  const complaint = typeof message === "string" ? message : JSON.stringify(message ?? error);
  throw new ForgeError(clipped(complaint || response.statusText, 300), response.status);
}

/** For `catch`: an answer with one of these statuses becomes undefined. */
export function ifStatus(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ForgeError && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  };
}

export const ifAbsent = ifStatus(404);

/** For `catch`, where a person waits for the answer. */
export function cannot(doing: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ForgeError)) throw error;
    throw new InputError(`cannot ${doing}: ${quoteAnswer(error)}`);
  };
}

export function quoteAnswer({ status, message }: ForgeError): string {
  return status ? `the forge answers ${status}: ${message}` : message;
}

/** The first of the things that exists. A proxy in trouble answers 404 too, so one is believed only while `probe` answers. */
export async function firstPresent<Value>(
  reads: (() => Promise<Value>)[],
  probe: () => Promise<unknown>,
): Promise<Value | undefined> {
  const readEach = async (): Promise<Value | undefined> => {
    for (const read of reads) {
      const value = await read().catch(ifAbsent);
      if (value !== undefined) return value;
    }
    return undefined;
  };
  // The second reading is for trouble that ended just before the probe.
  return (await readEach()) ?? probe().then(readEach);
}

export function parseAnswer<Schema extends z.ZodType>(schema: Schema, answer: unknown): z.output<Schema> {
  const result = schema.safeParse(answer);
  if (result.success) return result.data;
  throw new ForgeError(`the forge's answer has an unexpected form: ${clipped(z.prettifyError(result.error), 300)}`);
}

/** Asks until there is an answer, and then keeps it. */
export function remembered<Value>(ask: () => Promise<Value>): () => Promise<Value> {
  let value: Value | undefined;
  return async () => {
    value ??= await ask();
    return value;
  };
}
