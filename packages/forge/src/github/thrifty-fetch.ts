import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { forgeFetch } from "../http.ts";

const CACHE_CHARS = 64 * 1024 ** 2;
/** GitHub allows 80 writes a minute, and asks for a second between them when there are many. */
const WRITES = { burst: 20, gapMs: 1000 };

interface Kept {
  etag: string;
  headers: Headers;
  body: string;
}

/** The `fetch` for one of GitHub's rate limits. A read that finds nothing new is not counted, and writes are paced. */
export function thriftyFetch(): typeof fetch {
  const send = forgeFetch();
  const kept = new LRUCache<string, Kept>({ maxSize: CACHE_CHARS, sizeCalculation: ({ body }) => body.length + 1000 });
  let nextWriteMs = 0;

  async function read(url: string, init: RequestInit | undefined): Promise<Response> {
    const known = kept.get(url);
    const headers = new Headers(init?.headers);
    if (known) headers.set("if-none-match", known.etag);
    const response = await send(url, { ...init, headers });
    if (known && response.status === 304) return answerWith(known, url);
    const etag = response.headers.get("etag");
    if (response.status !== 200 || !etag) return response;
    const fresh = { etag, headers: response.headers, body: await response.text() };
    if (isFullLastPage(url, fresh)) kept.delete(url);
    else kept.set(url, fresh);
    return answerWith(fresh, url);
  }

  return async (url, init) => {
    if ((init?.method ?? "GET") === "GET") return read(String(url), init);
    nextWriteMs = Math.max(nextWriteMs, Date.now() - WRITES.burst * WRITES.gapMs) + WRITES.gapMs;
    // A merge goes out at once, while what was read for it still holds.
    if (init?.method !== "PUT" && nextWriteMs > Date.now()) await sleep(nextWriteMs - Date.now());
    return send(url, init);
  };
}

/** Such a page stays the same when one more item starts a page after it. */
function isFullLastPage(url: string, { headers, body }: Kept): boolean {
  const size = Number(new URL(url).searchParams.get("per_page"));
  return size > 0 && !headers.get("link")?.includes('rel="next"') && JSON.parse(body).length === size;
}

/** Octokit's paging reads the answer's address. */
function answerWith({ body, headers }: Kept, url: string): Response {
  return Object.defineProperty(new Response(body, { headers }), "url", { value: url });
}
