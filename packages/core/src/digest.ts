import { createHash } from "node:crypto";

export function sha256(bytes: string | Uint8Array): string {
  return `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
}

/** JSON with keys in order and no `undefined`, so that equal values have equal text. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value) ?? "null";
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${canonicalJson(member)}`).join(",")}}`;
}

export function digestOf(value: unknown): string {
  return sha256(canonicalJson(value));
}

/** One tenant's content-addressed storage. */
export interface Blobs {
  /** Returns the digest. */
  put(bytes: Uint8Array): Promise<string>;
  get(digest: string): Promise<Buffer | undefined>;
}
