import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { eraseSecrets } from "./erase.ts";
import { Mask } from "./mask.ts";

const SECRET = `p@ss/wörd "+?>>~" it's & ${"long-".repeat(12)}end`;

function masked(secrets, ...chunks) {
  const mask = new Mask(secrets);
  return Buffer.concat([...chunks.map((chunk) => mask.add(Buffer.from(chunk))), mask.end()]).toString();
}

const printed = (command, S = SECRET) =>
  execFileSync("bash", ["--norc", "-c", command], { env: { ...process.env, S } });

test.each([
  'echo "$S"',
  'printf %s "$S" | base64',
  'echo "$S" | base64 -w0',
  'printf "u:%s" "$S" | base64 -w0',
  'printf "me:%s" "$S" | base64 -w0',
  'printf "user:%s" "$S" | base64 -w0 | tr +/ -_',
  'printf %s "$S" | od -An -v -tx1 | tr -d " \\n"',
  'node -p "JSON.stringify(process.env.S)"',
  'node -p "encodeURIComponent(process.env.S)"',
  'node -p "String(new URLSearchParams({ a: process.env.S }))"',
  '(set -x; : "$S") 2>&1',
])("the output of `%s` keeps only what surrounds the secret", (command) => {
  expect(masked([SECRET], printed(command))).toMatch(/^[^*]{0,8}\*\*\*[^*]{0,6}$/);
});

test("each line of a key is masked, also behind a prefix", () => {
  const key = "first line of it\nsecond line of it\n";
  expect(masked([key], printed('printf %s "$S" | sed "s/^/npm ERR! /"', key))).toBe("npm ERR! ***\nnpm ERR! ***\n");
});

test("output is held back only while it could be the start of a secret", () => {
  const mask = new Mask(["hunter2"]);
  const shown = ["installing\n", "the hunt", "ing season, hun", "ter2!"].map((chunk) => mask.add(Buffer.from(chunk)));
  expect(shown.map(String)).toEqual(["installing\n", "the ", "hunting season, ", "***!"]);
});

test("no secret shows, however secrets overlap and the stream is cut", () => {
  const text = (minLength, maxLength) => fc.string({ unit: fc.constantFrom("a", "b"), minLength, maxLength });
  fc.assert(
    fc.property(fc.array(text(4, 6), { minLength: 1, maxLength: 3 }), fc.array(text(0, 9)), (secrets, chunks) => {
      const shown = masked(secrets, ...chunks);
      for (const secret of secrets) expect(shown).not.toContain(secret);
      if (!secrets.some((secret) => chunks.join("").includes(secret))) expect(shown).toBe(chunks.join(""));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a folder loses a secret from its files, names and links, and nothing else", async () => {
  const [folder, outside, token] = [scratchFolder(), scratchFolder(), "tok-1234567890"];
  const padding = "x".repeat(2 ** 20 - 5);
  writeFiles(outside, { file: token });
  writeFiles(folder, {
    ".npmrc": `_authToken=${token}\n_auth=${btoa(token)}\n`,
    "deep/large": `${padding}${token}!`,
    [`deep/${token}/file`]: "named after it",
    link: { link: `/${token}` },
    out: { link: outside },
    plain: "tok-123",
  });
  expect(await eraseSecrets(folder, [token])).toEqual([".npmrc", "deep/large"]);
  const read = (path) => readFileSync(join(folder, path), "utf8");
  expect(read(".npmrc")).toBe(`_authToken=${"*".repeat(14)}\n_auth=${"*".repeat(20)}\n`);
  expect(read("deep/large") === `${padding}${"*".repeat(14)}!`).toBe(true);
  expect([read("plain"), read("out/file")]).toEqual(["tok-123", token]);
  expect([...readdirSync(folder), ...readdirSync(join(folder, "deep"))]).toEqual([
    ".npmrc",
    "deep",
    "out",
    "plain",
    "large",
  ]);
});
