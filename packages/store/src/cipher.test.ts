import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { loadCipher } from "./cipher.ts";
import { DamageError } from "./errors.ts";

test("the default store gets a private key, which decrypts only what it encrypted for that place", async () => {
  const env = { VETO_DATA: scratchFolder() };
  const encrypted = (await loadCipher(env)).encrypt("pässword", "here");
  expect(statSync(join(env.VETO_DATA, "keys/secrets.key")).mode & 0o777).toBe(0o600);

  const cipher = await loadCipher(env);
  expect(cipher.decrypt(encrypted, "here")).toBe("pässword");
  expect(cipher.encrypt("pässword", "here")).not.toBe(encrypted);
  expect(() => cipher.decrypt(encrypted, "there")).toThrow(DamageError);
  expect(() => cipher.decrypt(encrypted.slice(0, -1), "here")).toThrow(DamageError);
  const other = await loadCipher({ VETO_DATA: scratchFolder() });
  expect(() => other.decrypt(encrypted, "here")).toThrow(/a key other than/);
});

test("a shared store needs a key file, which an editor may have saved in its own way", async () => {
  const folder = scratchFolder();
  const encrypted = (await loadCipher({ VETO_DATA: folder })).encrypt("text", "here");
  const env = { VETO_STORE: join(folder, "shared"), VETO_SECRETS_KEY: join(folder, "copy") };
  await expect(loadCipher(env)).rejects.toThrow(/cannot read the key file that VETO_SECRETS_KEY names/);
  writeFileSync(env.VETO_SECRETS_KEY, "short\n");
  await expect(loadCipher(env)).rejects.toThrow(/at least 32/);
  const key = readFileSync(join(folder, "keys/secrets.key"), "utf8");
  writeFileSync(env.VETO_SECRETS_KEY, `\ufeff${key.trim()}\r\n\r\n`);
  expect((await loadCipher(env)).decrypt(encrypted, "here")).toBe("text");
});
