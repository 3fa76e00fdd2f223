import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { createSigner, generateKeyPem } from "@veto/attest";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { loadSigner } from "./signing-key.ts";

test("the default store gets one private key, however many start at once", async () => {
  const env = { VETO_DATA: scratchFolder() };
  const signers = await Promise.all([env, env, { ...env, VETO_STORE: `${env.VETO_DATA}/store/` }].map(loadSigner));
  expect(new Set(signers.map(({ keyid }) => keyid)).size).toBe(1);
  expect(statSync(join(env.VETO_DATA, "keys/signing.pem")).mode & 0o777).toBe(0o600);
});

test("another store gets no key by itself, and takes the one that it is given", async () => {
  const folder = scratchFolder();
  const env = { VETO_DATA: folder, VETO_STORE: join(folder, "shared"), VETO_SIGNING_KEY: join(folder, "key.pem") };
  await expect(loadSigner(env)).rejects.toThrow("veto keygen");
  expect(existsSync(env.VETO_SIGNING_KEY)).toBe(false);
  const pem = generateKeyPem();
  writeFiles(folder, { "key.pem": `\uFEFF${pem.replaceAll("\n", "\r\n\r\n")}` });
  expect((await loadSigner(env)).keyid).toBe(createSigner(pem).keyid);
  writeFiles(folder, { "key.pem": createSigner(pem).publicPem });
  await expect(loadSigner(env)).rejects.toThrow(`the private key ${env.VETO_SIGNING_KEY} is not`);
});

test("a key given in place of its file's name is not repeated in the message", async () => {
  const pem = generateKeyPem();
  const { message } = await loadSigner({ VETO_DATA: scratchFolder(), VETO_SIGNING_KEY: pem }).catch((error) => error);
  expect(message).toBe("VETO_SIGNING_KEY must be the name of a file, not the key itself");
});
