import { errnoOf, InputError, messageOf, problemSchema } from "@veto/core";
import { VetoError } from "./errors.ts";

export interface Endpoint {
  url: string;
  token: string;
}

export interface Exchange {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  /** Text is sent as JSON, and bytes as they are. */
  body?: string | Uint8Array;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
}

/** Neither message repeats the value, which may hold a secret. */
export function checkEndpoint({ url, token }: Endpoint): Endpoint {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password || parsed.search) {
    throw new InputError("the producer's URL must look like http://HOST:PORT or https://HOST/PREFIX");
  }
  if (!/^[\x20-\x7e]+$/.test(token.trim())) throw new InputError("the token must be one line of printable ASCII");
  return { url: parsed.origin + parsed.pathname.replace(/\/+$/, ""), token: token.trim() };
}

/** One try at a request. Returns the body of a success, and throws a VetoError or the signal's reason. */
export async function exchange({ url, token }: Endpoint, request: Exchange): Promise<Buffer> {
  const { method, path, body, timeoutMs, signal } = request;
  signal?.throwIfAborted();
  // Not AbortSignal.any: on Node 20 it lets a timeout be collected unfired, and leaks under a long-lived signal.
  const controller = new AbortController();
  const abort = (): void => controller.abort(new Error(`no answer within ${timeoutMs / 1000} s`));
  const timer = setTimeout(abort, timeoutMs);
  signal?.addEventListener("abort", abort);
  let response: Response;
  let bytes: Buffer;
  try {
    const type = typeof body === "string" ? "application/json" : "application/octet-stream";
    response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, ...(body !== undefined && { "content-type": type }) },
      body: body as BodyInit | undefined,
      // A followed redirect would turn a POST into a GET, and lose the token.
      redirect: "manual",
      signal: controller.signal,
    });
    bytes = Buffer.from(await response.arrayBuffer());
  } catch (error) {
    signal?.throwIfAborted();
    const cause = error instanceof Error && error.cause ? error.cause : error;
    throw new VetoError("unreachable", `cannot reach ${url}: ${messageOf(cause) || errnoOf(cause)}`, { cause });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
  if (!response.ok) throw refusal(url, response, bytes);
  return bytes;
}

export function jsonOf(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

function refusal(url: string, { status, headers }: Response, bytes: Buffer): VetoError {
  const problem = problemSchema.safeParse(jsonOf(bytes)).data;
  const details = { status, problem, retryAfterMs: retryAfterOf(headers.get("retry-after")) };
  if (problem) return new VetoError("refused", `${problem.detail} (${status} ${problem.title})`, details);
  const location = headers.get("location");
  const what = location ? `redirects to ${location}` : `answers ${status}, and not as a Veto producer would`;
  return new VetoError("bad_answer", `${url} ${what}`, details);
}

function retryAfterOf(header: string | null): number | undefined {
  if (header === null) return undefined;
  const delayMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs);
}
