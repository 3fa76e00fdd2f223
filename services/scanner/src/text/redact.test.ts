import { expect, test } from "vitest";
import { redact } from "./redact.ts";

// Put together here, so that no scanner of repositories takes them for real.
const made = (prefix, length) => prefix + "A1B2C3D4".repeat(8).slice(0, length);

test.each([
  ["postgres://app:p@ss@db/main is down", "postgres://[redacted]@db/main is down"],
  ["sent Authorization: Token abc def", "sent Authorization: [redacted]"],
  ["refused Bearer abc.def-ghi for now", "refused Bearer [redacted] for now"],
  ["refused bearer s3cr3tvalue for now", "refused bearer [redacted] for now"],
  ["DB_PASSWORD=hunter2 rejected", "DB_PASSWORD=[redacted] rejected"],
  ['{"apiKey": "two words", "user": "ann"}', '{"apiKey": [redacted], "user": "ann"}'],
  ["AWS_SECRET_ACCESS_KEY=abc/def+ghi", "AWS_SECRET_ACCESS_KEY=[redacted]"],
  ["GET /a?access_token=xyz&page=2", "GET /a?access_token=[redacted]&page=2"],
  ["psql --password hunter2 failed", "psql --password [redacted] failed"],
  [`key ${made("ghp_", 36)}, ${made("AKIA", 16)} ${made("sk-", 20)}`, "key [redacted], [redacted] [redacted]"],
  [`as ${made("veto_", 40)} or ${made("eyJ", 12)}.${made("", 12)}.x`, "as [redacted] or [redacted]"],
  ["got qW3rTy8uIo0pAs5dFg7hJk2lZx4cVb6nM1 back", "got [redacted] back"],
  [`read -----BEGIN ${"PRIVATE"} KEY-----\nMC4C\nAQAw`, "read [redacted]"],
  ["pass\x1b[31mword=red\x1b[0m", "password=[redacted]"],
])("%j loses its secret", (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test("hashes and paths stay, since whoever fixes the fault needs them", () => {
  const text = `commit ${"4f2a".repeat(10)} in /srv/app/node_modules/some-package/lib/SomeLongClassName.js`;
  expect(redact(text)).toBe(text);
});

test("a long text is cut between words, so that no half of a secret is left", () => {
  const text = `password=${"x".repeat(1980)} ${made("ghp_", 36)}`;
  expect(redact(text)).toBe("password=[redacted] …");
  expect(redact("word ".repeat(1_000_000)).length).toBeLessThan(410);
});
