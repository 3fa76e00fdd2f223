import type { Attempt, Blobs, Envelope, Manifest, PublicKey } from "@veto/core";

/** The store could not be reached, or is full. Trying again later is right. */
export class StoreError extends Error {
  override name = "StoreError";
}

export interface StoredReview {
  envelope: Envelope;
  manifest: Manifest;
}

/** One tenant's part of the store. */
export interface TenantStore {
  blobs: Blobs & {
    /** Whether it is there. A blob that is, counts as new again for retention. */
    touch(digest: string): Promise<boolean>;
  };
  review(id: string): Promise<StoredReview | undefined>;
  /** Every manifest, in no order, a few at a time. With `sinceMs`, at least those written from that time on. */
  manifests(options?: { sinceMs?: number }): AsyncIterable<Manifest>;
  /** In order. Empty for an unknown series. */
  series(name: string): Promise<Attempt[]>;
}

/** Small JSON documents that can be replaced, such as tokens. Names are letters, digits, `-` and `_`. */
export interface Records {
  get(name: string): Promise<unknown>;
  put(name: string, value: unknown): Promise<void>;
  names(): Promise<string[]>;
}

export interface Signer {
  readonly keyid: string;
  readonly publicPem: string;
  sign(manifest: Manifest): Envelope;
}

/** Every method throws StoreError when the folder or the server fails. */
export interface Store {
  /** The folder or the s3:// address, for messages. */
  readonly location: string;
  tenant(name: string): TenantStore;
  /** The tenants that have stored anything. */
  tenants(): Promise<string[]>;
  records(collection: string): Records;
  /** Records the signer's public key, for good, and makes it the current one. */
  publishKey(signer: Signer): Promise<void>;
  keys(): Promise<PublicKey[]>;
  /** Writes and reads a few bytes, within two seconds. It is cheap enough to call every second. */
  probe(): Promise<void>;
  close(): void;
}
