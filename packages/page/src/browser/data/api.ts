import {
  type Caller,
  callerSchema,
  type FlakyTest,
  type Freeze,
  flakyTestSchema,
  flakyTestsSchema,
  type LiveLog,
  liveLogSchema,
  type MergeQueue,
  mergeQueuesSchema,
  problemSchema,
  type Receipt,
  type ReviewPage,
  type ReviewStatus,
  receiptSchema,
  repositoriesSchema,
  reviewPageSchema,
  reviewStatusSchema,
  type Sequel,
  type SeriesView,
  type SignoffRequest,
  type Stats,
  type StatsWindow,
  sequelSchema,
  seriesViewSchema,
  signInForgesSchema,
  statsSchema,
  type WorkerInfo,
  workersSchema,
} from "@veto/core";
import type { z } from "zod";

/** How long an answer may be silent, before it starts or in its middle. A large log may take longer in all. */
const PATIENCE_MS = 15_000;

export class ApiError extends Error {
  /** 0 unless the producer itself answered: a proxy's 401 or 404 says nothing about a token or a review. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The producer understood the request, and would give the same answer again. */
export function isRefusal(error: Error): boolean {
  return error instanceof ApiError && error.status >= 400 && error.status < 500 && error.status !== 429;
}

export function isAbsent(error: Error | undefined): boolean {
  return error instanceof ApiError && error.status === 404;
}

type Call = Pick<RequestInit, "method" | "body" | "signal">;

/** Paths are relative, so the page also works under a proxy's prefix. */
export class Api {
  private readonly token: string | null;
  private readonly onRefused: () => void;

  /** With no token, the cookie of a session counts. */
  constructor(token: string | null, onRefused: () => void = () => {}) {
    this.token = token;
    this.onRefused = onRefused;
  }

  me(signal?: AbortSignal): Promise<Caller> {
    return this.json(callerSchema, "me", { signal });
  }

  async signInForges(signal: AbortSignal): Promise<string[]> {
    return (await this.json(signInForgesSchema, "../auth/forges", { signal })).forges.map(({ name }) => name);
  }

  async signOut(): Promise<void> {
    await this.call("../auth/sign-out", { method: "POST" });
  }

  async repositories(signal: AbortSignal): Promise<string[]> {
    return (await this.json(repositoriesSchema, "repositories", { signal })).repositories;
  }

  stats(window: StatsWindow, signal: AbortSignal): Promise<Stats> {
    return this.json(statsSchema, `stats?window=${window}`, { signal });
  }

  reviews(query: URLSearchParams, signal: AbortSignal): Promise<ReviewPage> {
    return this.json(reviewPageSchema, `reviews?${query}`, { signal });
  }

  review(id: string, waitS: number, signal: AbortSignal): Promise<ReviewStatus> {
    return this.json(reviewStatusSchema, `${pathOf(id)}?wait=${waitS}&summary=true`, { signal });
  }

  liveLog(id: string, after: string | undefined, signal: AbortSignal): Promise<LiveLog> {
    return this.json(liveLogSchema, `${pathOf(id)}/log${after ? `?after=${after}` : ""}`, { signal });
  }

  retry(id: string): Promise<Receipt> {
    return this.json(receiptSchema, `${pathOf(id)}/retry`, { method: "POST" });
  }

  cancel(id: string): Promise<Receipt> {
    return this.json(receiptSchema, pathOf(id), { method: "DELETE" });
  }

  signOff(id: string, request: SignoffRequest): Promise<Receipt> {
    return this.json(receiptSchema, `${pathOf(id)}/signoff`, { method: "POST", body: JSON.stringify(request) });
  }

  withdraw(id: string, items: string[]): Promise<Receipt> {
    return this.json(receiptSchema, `${pathOf(id)}/withdrawal`, { method: "POST", body: JSON.stringify({ items }) });
  }

  sequel(id: string, signal: AbortSignal): Promise<Sequel> {
    return this.json(sequelSchema, `${pathOf(id)}/sequel`, { signal });
  }

  series(name: string, signal: AbortSignal): Promise<SeriesView> {
    return this.json(seriesViewSchema, `series/${encodeURIComponent(name)}`, { signal });
  }

  async workers(signal: AbortSignal): Promise<WorkerInfo[]> {
    return (await this.json(workersSchema, "workers", { signal })).workers;
  }

  mergeQueues(signal: AbortSignal): Promise<{ queues: MergeQueue[]; freezes: Freeze[] }> {
    return this.json(mergeQueuesSchema, "queues", { signal });
  }

  async flakyTests(signal: AbortSignal): Promise<FlakyTest[]> {
    return (await this.json(flakyTestsSchema, "flaky", { signal })).tests;
  }

  removeFlakyTest({ repo, name }: FlakyTest): Promise<FlakyTest> {
    return this.json(flakyTestSchema, `flaky?${new URLSearchParams({ repo, name })}`, { method: "DELETE" });
  }

  attestation(id: string): Promise<Blob> {
    return this.call(`${pathOf(id)}/attestation`, {});
  }

  /** A person may read only the blobs of a review that they may see. */
  blob(review: string, digest: string, signal?: AbortSignal): Promise<Blob> {
    return this.call(`blobs/${digest}?${new URLSearchParams({ review })}`, { signal });
  }

  private async json<T>(schema: z.ZodType<T>, path: string, call: Call): Promise<T> {
    const body = schema.safeParse(await jsonIn(await this.call(path, call)));
    if (body.success) return body.data;
    throw new ApiError(0, "The answer is not one that this page can read. If this lasts, reload the page.");
  }

  private async call(path: string, call: Call): Promise<Blob> {
    // Another site cannot send the header, and so cannot act with the cookie.
    const headers = { "x-veto-page": "1", ...(this.token !== null && { authorization: `Bearer ${this.token}` }) };
    const { status, body } = await exchange(`v1/${path}`, call, headers);
    if (status < 300) return body;
    const detail = problemSchema.safeParse(await jsonIn(body)).data?.detail;
    if (detail === undefined) throw new ApiError(0, `A server in front of the producer answered ${status}.`);
    if (status === 401) this.onRefused();
    // The detail of an outage quotes Redis or the store, and is for the operator, who finds it at /readyz.
    if (status === 503) throw new ApiError(status, "The fleet's queue or store is unavailable.");
    throw new ApiError(status, detail);
  }
}

const pathOf = (id: string): string => `reviews/${encodeURIComponent(id)}`;

const jsonIn = (body: Blob): Promise<unknown> => new Response(body).json().catch(() => undefined);

async function exchange(url: string, call: Call, headers: HeadersInit): Promise<{ status: number; body: Blob }> {
  const silence = new AbortController();
  let timer = setTimeout(() => silence.abort(), PATIENCE_MS);
  try {
    const signal = AbortSignal.any(call.signal ? [call.signal, silence.signal] : [silence.signal]);
    const response = await fetch(url, { ...call, headers, signal, cache: "no-store" });
    const reader = response.body?.getReader();
    const parts: BlobPart[] = [];
    for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
      parts.push(part.value);
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), PATIENCE_MS);
    }
    return { status: response.status, body: new Blob(parts) };
  } catch {
    throw new ApiError(0, "The producer does not answer.");
  } finally {
    clearTimeout(timer);
  }
}
