import { hash } from "node:crypto";

export function sha256(bytes: string | Uint8Array): string {
  return `sha256:${hash("sha256", bytes)}`;
}

/** JSON with keys in order and no `undefined`, so that equal values have equal text. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value) ?? "null";
  // A plain loop: this runs several times for each review, on the fleet's hot path.
  let members = "";
  for (const key of Object.keys(value).sort()) {
    const member: unknown = Reflect.get(value, key);
    if (member !== undefined) members += `${members && ","}${JSON.stringify(key)}:${canonicalJson(member)}`;
  }
  return `{${members}}`;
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
