import {
  type Caller,
  callerSchema,
  problemSchema,
  type ReviewPage,
  type ReviewStatus,
  reviewPageSchema,
  reviewStatusSchema,
  type SeriesView,
  type Stats,
  type StatsWindow,
  seriesViewSchema,
  statsSchema,
} from "@veto/core";
import type { z } from "zod";

/** How long the producer may take to start an answer, beyond the time that it was asked to wait. */
const PATIENCE_S = 15;

export class ApiError extends Error {
  /** 0 when no answer came. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The read-only routes. Paths are relative, so the page also works under a proxy's prefix. */
export class Api {
  private readonly token: string;
  private readonly onRefused: () => void;

  constructor(token: string, onRefused: () => void = () => {}) {
    this.token = token;
    this.onRefused = onRefused;
  }

  me(signal?: AbortSignal): Promise<Caller> {
    return this.json(callerSchema, "me", signal);
  }

  stats(window: StatsWindow, signal: AbortSignal): Promise<Stats> {
    return this.json(statsSchema, `stats?window=${window}`, signal);
  }

  reviews(query: URLSearchParams, signal: AbortSignal): Promise<ReviewPage> {
    return this.json(reviewPageSchema, `reviews?${query}`, signal);
  }

  review(id: string, waitS: number, signal: AbortSignal): Promise<ReviewStatus> {
    return this.json(reviewStatusSchema, `reviews/${encodeURIComponent(id)}?wait=${waitS}`, signal, waitS);
  }

  series(name: string, signal: AbortSignal): Promise<SeriesView> {
    return this.json(seriesViewSchema, `series/${encodeURIComponent(name)}`, signal);
  }

  async attestation(id: string): Promise<Blob> {
    return (await this.get(`reviews/${encodeURIComponent(id)}/attestation`)).blob();
  }

  async blob(digest: string, signal?: AbortSignal): Promise<Blob> {
    return (await this.get(`blobs/${digest}`, signal)).blob();
  }

  private async json<T>(schema: z.ZodType<T>, path: string, signal?: AbortSignal, waitS = 0): Promise<T> {
    const response = await this.get(path, signal, waitS);
    const body = schema.safeParse(await response.json().catch(() => undefined));
    if (body.success) return body.data;
    throw new ApiError(response.status, "The answer is not one that this page can read. Reload the page.");
  }

  private async get(path: string, signal?: AbortSignal, waitS = 0): Promise<Response> {
    // Only the headers have a deadline: a large log may take long to arrive.
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), (waitS + PATIENCE_S) * 1000);
    const response = await fetch(`v1/${path}`, {
      headers: { authorization: `Bearer ${this.token}` },
      cache: "no-store",
      signal: AbortSignal.any(signal ? [signal, deadline.signal] : [deadline.signal]),
    })
      .catch(() => Promise.reject(new ApiError(0, "The producer does not answer.")))
      .finally(() => clearTimeout(timer));
    if (response.ok) return response;
    if (response.status === 401) this.onRefused();
    const problem = problemSchema.safeParse(await response.json().catch(() => undefined));
    throw new ApiError(response.status, problem.data?.detail ?? `The producer answered ${response.status}.`);
  }
}
