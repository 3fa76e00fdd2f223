// What a fleet has stored, as JSON. Each version's snapshot is taken once, by the release that introduces the version.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { writeFiles } from "../support/scratch.ts";

/** For each type of key, the commands that read it and write it back. */
const TYPES = {
  string: { read: (key) => ["GET", key], write: "SET" },
  hash: { read: (key) => ["HGETALL", key], write: "HSET" },
  list: { read: (key) => ["LRANGE", key, 0, -1], write: "RPUSH" },
  set: { read: (key) => ["SMEMBERS", key], write: "SADD" },
  zset: { read: (key) => ["ZRANGE", key, 0, -1, "WITHSCORES"], write: "ZADD" },
};

export async function takeSnapshot(redis, storeFolder) {
  const commands = [];
  for (const key of (await redis.keys("*")).sort()) {
    const type = TYPES[await redis.type(key)];
    // BullMQ's streams of events are the only other type, and nothing reads them.
    if (!type) continue;
    const reply = await redis.call(...type.read(key));
    const values =
      typeof reply === "object"
        ? Object.entries(reply).flatMap((pair) => (Array.isArray(reply) ? pair[1] : pair))
        : [reply];
    commands.push([type.write, key, ...(type.write === "ZADD" ? values.reverse() : values)]);
  }
  const files = readdirSync(storeFolder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return {
    redis: commands,
    store: Object.fromEntries(files.map((path) => [relative(storeFolder, path), readFileSync(path, "utf8")])),
  };
}

export async function restoreSnapshot(snapshot, redis, storeFolder) {
  writeFiles(storeFolder, snapshot.store);
  for (const command of snapshot.redis) await redis.call(...command);
}
