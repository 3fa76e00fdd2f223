import { readFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { InputError, messageOf, sha256 } from "@veto/core";
import type { Settings } from "../settings.ts";

export interface RedisAddress {
  path?: string;
  host?: string;
  port?: number;
  db?: number;
  username?: string;
  password?: string;
  tls?: { ca?: Buffer };
}

const SOCKET_PATH_BYTES = 100;

/** The socket of the private Redis. The kernel caps such a path, so a deep data folder gets one elsewhere. */
export function privateSocket(dataFolder: string): string {
  const path = join(dataFolder, "redis/redis.sock");
  if (Buffer.byteLength(path) <= SOCKET_PATH_BYTES) return path;
  const name = join(`veto-${userInfo().uid}-${sha256(dataFolder).slice(-16)}`, "redis.sock");
  return join(Buffer.byteLength(join(tmpdir(), name)) <= SOCKET_PATH_BYTES ? tmpdir() : "/tmp", name);
}

export function redisAddress({ redisUrl, redisCa, dataFolder }: Settings): RedisAddress {
  if (redisUrl === undefined) return { path: privateSocket(dataFolder) };
  if (redisUrl.startsWith("/")) return { path: redisUrl };
  // The URL may hold a password, so no message repeats it.
  const url = URL.canParse(redisUrl) ? new URL(redisUrl) : undefined;
  if (url?.protocol === "unix:" || url?.protocol === "redis+unix:") return { path: decodeURIComponent(url.pathname) };
  if (!url?.hostname || !/^rediss?:$/.test(url.protocol) || !/^(\/\d*)?$/.test(url.pathname)) {
    throw new InputError(
      "VETO_REDIS_URL: expected redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], rediss://… or unix:///PATH",
    );
  }
  try {
    return {
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      ...(url.username && { username: decodeURIComponent(url.username) }),
      ...(url.password && { password: decodeURIComponent(url.password) }),
      ...(url.protocol === "rediss:" && { tls: redisCa ? { ca: readFileSync(redisCa) } : {} }),
    };
  } catch (error) {
    const what =
      error instanceof URIError ? "VETO_REDIS_URL: write % in a password as %25" : `VETO_REDIS_CA: ${messageOf(error)}`;
    throw new InputError(what, { cause: error });
  }
}

/** The address without its password. */
export function describeAddress({ path, host, port }: RedisAddress): string {
  return path ?? `${host}:${port}`;
}
