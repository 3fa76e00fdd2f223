import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf } from "@veto/core";
import type { z } from "zod";
import { VetoError } from "./errors.ts";
import { checkEndpoint, type Endpoint, type Exchange, exchange, jsonOf } from "./exchange.ts";

export interface ClientOptions extends Endpoint {
  /** How long a failing request is retried. Default: 30 s, which outlasts a restart; 0 turns retries off. */
  retryForMs?: number | undefined;
  /** The same, while nothing has ever answered: that is more often a wrong address. Default: 3 s. */
  connectForMs?: number | undefined;
  /** For one try. Default: 30 s, to which a long poll and a blob add their own time. */
  timeoutMs?: number | undefined;
  onRetry?: ((error: VetoError, delayMs: number) => void) | undefined;
}

export interface CallOptions {
  /** Ends the call, which then throws the signal's reason. It does not cancel a review. */
  signal?: AbortSignal | undefined;
}

export interface Request extends Omit<Exchange, "timeoutMs"> {
  extraMs?: number;
  retryForMs?: number;
  /** A repeat would do the thing twice, so it is retried only when it surely had no effect. */
  once?: boolean;
}

const FIRST_DELAY_MS = 100;
const LONGEST_DELAY_MS = 5000;
/** 502 and 504 are how a load balancer says that the producer is restarting. */
const TRANSIENT_STATUSES = [429, 502, 503, 504];

export class Transport {
  readonly url: string;
  readonly #endpoint: Endpoint;
  readonly #options: ClientOptions;
  #hasAnswered = false;

  constructor(options: ClientOptions) {
    this.#endpoint = checkEndpoint(options);
    this.#options = options;
    this.url = this.#endpoint.url;
  }

  async bytes(request: Request): Promise<Buffer> {
    const timeoutMs = (this.#options.timeoutMs ?? 30_000) + (request.extraMs ?? 0);
    let failingSince: number | undefined;
    for (let backoffMs = FIRST_DELAY_MS; ; backoffMs = Math.min(2 * backoffMs, LONGEST_DELAY_MS)) {
      try {
        const bytes = await exchange(this.#endpoint, { ...request, timeoutMs });
        this.#hasAnswered = true;
        return bytes;
      } catch (error) {
        if (!(error instanceof VetoError)) throw error;
        this.#hasAnswered ||= error.code !== "unreachable";
        failingSince ??= performance.now();
        // The jitter keeps clients that failed together from coming back together.
        const delayMs = (error.retryAfterMs ?? 0) + backoffMs * (0.5 + Math.random() / 2);
        const inTime = performance.now() + delayMs < failingSince + this.#retryWindowMs(request);
        if (!inTime || !mayRetry(error, request)) throw error;
        this.#options.onRetry?.(error, delayMs);
        await sleep(delayMs, undefined, { signal: request.signal }).catch(() => request.signal?.throwIfAborted());
      }
    }
  }

  async json<Schema extends z.ZodType>(schema: Schema, request: Request): Promise<z.output<Schema>> {
    const { success, data, error } = schema.safeParse(jsonOf(await this.bytes(request)));
    if (success) return data;
    const field = error.issues[0]?.path.join(".") || "the body";
    const message = `${this.url} does not answer as this release of Veto expects: ${field} is wrong or missing`;
    throw new VetoError("bad_answer", message, { cause: error });
  }

  #retryWindowMs(request: Request): number {
    const { retryForMs = request.retryForMs ?? 30_000, connectForMs = Math.min(3000, retryForMs) } = this.#options;
    return this.#hasAnswered ? retryForMs : connectForMs;
  }
}

function mayRetry({ code, status = 0, cause }: VetoError, { once }: Request): boolean {
  if (once) return status === 429 || errnoOf(cause) === "ECONNREFUSED";
  return code === "unreachable" || TRANSIENT_STATUSES.includes(status);
}
