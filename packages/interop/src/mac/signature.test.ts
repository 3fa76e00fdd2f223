import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readObject } from "../python/json.ts";
import { hasShared, SHARED } from "../testing/shared.ts";
import { isSignedWith, signatureOf, signedText } from "./signature.ts";

const read = (text) => readObject(Buffer.from(text), "it");

test("a signature covers everything but itself, as Python writes it", () => {
  const manifest = read('{"z": {"signature": "é"}, "signature": "old", "a": 1.0}');
  const signature = `v1:${createHmac("sha256", "a2V5").update('{"a":1.0,"z":{"signature":"\\u00e9"}}').digest("base64url")}`;
  expect(signatureOf(manifest, "a2V5")).toBe(signature);
  expect(isSignedWith({ ...manifest, signature }, "a2V5")).toBe(true);
  expect(isSignedWith({ ...manifest, signature, a: 1 }, "a2V5")).toBe(false);
  expect(isSignedWith({ ...manifest, signature: 1 }, "a2V5")).toBe(false);
});

test.runIf(hasShared)("all of mac's signature vectors match", () => {
  const vectors = JSON.parse(readFileSync(join(SHARED, "accept/cases/mac/signature-vectors.json"), "utf8"));
  expect(vectors.length).toBeGreaterThan(0);
  for (const { input_json, key, canonical, signature } of vectors) {
    expect([signedText(read(input_json)), signatureOf(read(input_json), key)]).toEqual([canonical, signature]);
  }
});
