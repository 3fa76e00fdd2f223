import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { InputError, messageOf, sha256 } from "@veto/core";
import type { Settings } from "../settings.ts";

interface Node {
  host: string;
  port: number;
}

export interface RedisAddress extends Partial<Node> {
  path?: string;
  db?: number;
  username?: string;
  password?: string;
  tls?: { ca?: Buffer; servername?: string };
  /** The sentinels that know the primary called `name`. */
  sentinels?: Node[];
  name?: string;
  sentinelUsername?: string;
  sentinelPassword?: string;
  /** Some nodes of a cluster. */
  seeds?: Node[];
}

const FORMS =
  "redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], redis+sentinel://…HOST:PORT,…/NAME[/DB] or redis+cluster://…HOST:PORT,…, " +
  "each with rediss for TLS, or unix:///PATH";
const PATHS = { single: /^(?:\/(?<db>\d*))?$/, sentinel: /^\/(?<name>[^/]+)(?:\/(?<db>\d*))?$/, cluster: /^\/?$/ };
const PARTS =
  /^redis(?<tls>s)?(?:\+(?<mode>sentinel|cluster))?:\/\/(?<user>[^/?#]*@)?(?<hosts>[^/?#]+)(?<path>[^?#]*)/i;
const SOCKET_PATH_BYTES = 100;

/** The socket of the private Redis. The kernel caps such a path, so a deep data folder gets one elsewhere. */
export function privateSocket(dataFolder: string): string {
  const path = join(dataFolder, "redis/redis.sock");
  if (Buffer.byteLength(path) <= SOCKET_PATH_BYTES) return path;
  const name = join(`veto-${userInfo().uid}-${sha256(dataFolder).slice(-16)}`, "redis.sock");
  return join(Buffer.byteLength(join(tmpdir(), name)) <= SOCKET_PATH_BYTES ? tmpdir() : "/tmp", name);
}

export function redisAddress({ redisUrl, redisCa, sentinelPassword, dataFolder }: Settings): RedisAddress {
  if (redisUrl === undefined) return { path: privateSocket(dataFolder) };
  if (redisUrl.startsWith("/")) return { path: redisUrl };
  if (/^(redis\+)?unix:/i.test(redisUrl) && URL.canParse(redisUrl)) return { path: decode(new URL(redisUrl).pathname) };
  // A URL has one host, so each of the list is read as a URL of its own.
  const { tls, mode: written, user = "", hosts = "", path = "" } = PARTS.exec(redisUrl)?.groups ?? {};
  const mode = (["sentinel", "cluster"] as const).find((name) => name === written?.toLowerCase()) ?? "single";
  const urls = hosts.split(",").map((host) => `redis://${user}${host.trim()}`);
  const inPath = PATHS[mode].exec(path);
  const nodes = urls.every((url) => URL.canParse(url)) ? urls.map((url) => new URL(url)) : [];
  const [first] = nodes;
  // The URL may hold a password, so no message repeats it.
  if (!first || !inPath || nodes.some(({ hostname }) => !hostname) || (mode === "single" && nodes.length > 1)) {
    throw new InputError(`VETO_REDIS_URL: expected ${FORMS}`);
  }
  const toNode = ({ hostname, port }: URL): Node => ({
    host: hostname.replace(/^\[|\]$/g, ""),
    port: Number(port || (mode === "sentinel" ? 26_379 : 6379)),
  });
  const { host } = toNode(first);
  const password = decode(first.password) || undefined;
  const common = {
    db: Number(inPath.groups?.db ?? 0),
    username: decode(first.username) || undefined,
    password,
    // Node sends no SNI unless it is given a name. A sentinel's name says nothing of the primary's.
    tls: tls ? { ca: readCa(redisCa), servername: isIP(host) || mode === "sentinel" ? undefined : host } : undefined,
  };
  if (mode === "single") return { ...common, ...toNode(first) };
  if (mode === "cluster") return { ...common, seeds: nodes.map(toNode) };
  const name = decode(inPath.groups?.name ?? "");
  // A password of their own is that of the sentinels' default user.
  const login = sentinelPassword
    ? { sentinelPassword }
    : { sentinelUsername: common.username, sentinelPassword: password };
  return { ...common, sentinels: nodes.map(toNode), name, ...login };
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch (cause) {
    throw new InputError("VETO_REDIS_URL: write % in a password as %25", { cause });
  }
}

function readCa(file: string | undefined): Buffer | undefined {
  try {
    return file === undefined ? undefined : readFileSync(file);
  } catch (cause) {
    throw new InputError(`VETO_REDIS_CA: ${messageOf(cause)}`, { cause });
  }
}

/** The address without its password. */
export function describeAddress({ path, host, port, sentinels, seeds, name }: RedisAddress): string {
  const nodes = (sentinels ?? seeds ?? [{ host, port }]).map((node) => `${node.host}:${node.port}`).join(",");
  return path ?? (name === undefined ? nodes : `${nodes}/${name}`);
}
