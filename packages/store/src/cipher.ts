import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { errnoOf, InputError } from "@veto/core";
import { createOnce, dataFolder } from "@veto/installation";
import { DamageError } from "./errors.ts";
import { usesDefaultStore } from "./location.ts";

/** Encrypts text for the store. `place` says what it is and whose, so that a copy under another name does not decrypt. */
export interface Cipher {
  keyId: string;
  hasEncrypted(encrypted: string): boolean;
  encrypt(text: string, place: string): string;
  /** Throws InputError if another key encrypted it, and DamageError if it was altered or moved. */
  decrypt(encrypted: string, place: string): string;
}

/** The setting that names a key's file, and that file's default under the data folder. */
interface KeySetting {
  variable: string;
  file: string;
}

const SECRETS_KEY: KeySetting = { variable: "VETO_SECRETS_KEY", file: "keys/secrets.key" };
const ALGORITHM = "aes-256-gcm";
const BYTES = { key: 32, keyId: 6, nonce: 12, tag: 16 };
const ENCRYPTED = /^v1\.([\w-]{8})\.([\w-]{16})\.([\w-]*)\.([\w-]{22})$/;

/** A shared store gets no key by itself: each machine would make its own. Throws InputError. */
export async function loadCipher(env: NodeJS.ProcessEnv, { variable, file } = SECRETS_KEY): Promise<Cipher> {
  const path = env[variable]?.trim() || join(dataFolder(env), file);
  const newKey = (): string => `${randomBytes(BYTES.key).toString("base64")}\n`;
  const text = await (usesDefaultStore(env) ? createOnce(path, newKey) : readFile(path, "utf8")).catch((error) => {
    // The message leaves the path out, in case the variable holds the key itself.
    throw new InputError(
      `cannot read the key file that ${variable} names (${errnoOf(error)}). Make one with \`openssl rand -base64 32\`, and give every machine the same`,
    );
  });
  const material = text.replace(/\s/g, "");
  if (material.length < BYTES.key) {
    throw new InputError(`the key file that ${variable} names must hold at least ${BYTES.key} random characters`);
  }
  return createCipher(material, variable);
}

function createCipher(material: string, variable: string): Cipher {
  const derive = (use: string, bytes: number): Buffer => Buffer.from(hkdfSync("sha256", material, "veto", use, bytes));
  const [key, keyId] = [derive("encryption", BYTES.key), derive("key id", BYTES.keyId).toString("base64url")];
  return {
    keyId,
    hasEncrypted: (encrypted) => ENCRYPTED.exec(encrypted)?.[1] === keyId,
    encrypt(text, place) {
      const nonce = randomBytes(BYTES.nonce);
      const cipher = createCipheriv(ALGORITHM, key, nonce).setAAD(Buffer.from(place));
      const parts = [nonce, Buffer.concat([cipher.update(text), cipher.final()]), cipher.getAuthTag()];
      return ["v1", keyId, ...parts.map((part) => part.toString("base64url"))].join(".");
    },
    decrypt(encrypted, place) {
      const [, id = keyId, nonce = "", body = "", tag = ""] = ENCRYPTED.exec(encrypted) ?? [];
      if (id !== keyId) throw new InputError(`it was encrypted with a key other than this machine's ${variable}`);
      try {
        const decipher = createDecipheriv(ALGORITHM, key, Buffer.from(nonce, "base64url"), {
          authTagLength: BYTES.tag,
        });
        decipher.setAAD(Buffer.from(place)).setAuthTag(Buffer.from(tag, "base64url"));
        return Buffer.concat([decipher.update(body, "base64url"), decipher.final()]).toString();
      } catch (cause) {
        throw new DamageError("it is damaged in the store, and does not decrypt", { cause });
      }
    },
  };
}
