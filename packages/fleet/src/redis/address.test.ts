import { expect, test } from "vitest";
import { readSettings } from "../settings.ts";
import { describeAddress, redisAddress } from "./address.ts";

const addressOf = (VETO_REDIS_URL, more = {}) => redisAddress(readSettings({ VETO_REDIS_URL, ...more }));
const nodes = (...ports) => ports.map((port, index) => ({ host: "ab"[index], port }));

test.each([
  ["redis://a", { host: "a", port: 6379, db: 0, tls: undefined }],
  ["REDIS://me:p%40,@ss@[::1]:7/3", { host: "::1", port: 7, db: 3, username: "me", password: "p@,@ss" }],
  ["rediss://a.example", { tls: { servername: "a.example" } }],
  ["rediss://127.0.0.1", { tls: { servername: undefined } }],
  ["unix:///run/my%20redis", { path: "/run/my redis" }],
  ["redis+sentinel://:pw@a,b:2/main/4", { sentinels: nodes(26_379, 2), name: "main", db: 4, sentinelPassword: "pw" }],
  ["rediss+cluster://me:pw@a:1, b/", { seeds: nodes(1, 6379), username: "me", tls: { servername: "a" } }],
])("%s is read", (url, expected) => {
  expect(addressOf(url)).toMatchObject(expected);
  expect(describeAddress(addressOf(url))).not.toContain("pw");
});

test("sentinels may have a password of their own", () => {
  const address = addressOf("redis+sentinel://:pw@a/main", { VETO_SENTINEL_PASSWORD: "other" });
  expect(address).toMatchObject({ password: "pw", sentinelPassword: "other" });
});

test.each([
  "redis://:secret@a,b",
  "redis://:secret@a/zero",
  "redis://:secret%@a",
  "redis+sentinel://:secret@a:1",
  "redis+cluster://:secret@a:1/2",
  "redis+cluster://:secret@a:1,",
  "redis+cluster://:secret@a:port",
])("%s is refused, and its password is not shown", (url) => {
  expect(() => addressOf(url)).toThrow(/^VETO_REDIS_URL: (?!.*secret)/);
});
