import { createHmac, timingSafeEqual } from "node:crypto";
import { dumps, type JsonObject } from "../python/json.ts";

export function signedText(manifest: JsonObject): string {
  return dumps({ ...manifest, signature: undefined }, { ascii: true });
}

export function signatureOf(manifest: JsonObject, key: string): string {
  return `v1:${createHmac("sha256", key).update(signedText(manifest)).digest("base64url")}`;
}

export function isSignedWith(manifest: JsonObject, key: string): boolean {
  const found = Buffer.from(typeof manifest.signature === "string" ? manifest.signature : "");
  const expected = Buffer.from(signatureOf(manifest, key));
  return found.length === expected.length && timingSafeEqual(found, expected);
}
