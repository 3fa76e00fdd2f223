import type { Blobs, Envelope, Manifest, PublicKey, SeriesEntry } from "@veto/core";
import type { Driver } from "./driver.ts";
import type { DamageError } from "./errors.ts";

export interface StoredReview {
  envelope: Envelope;
  manifest: Manifest;
}

export interface FinalizedReview extends StoredReview {
  /** This report made the manifest. It is true at most once for a review, however often and wherever it is finalized. */
  created: boolean;
}

export interface ManifestQuery {
  sinceMs?: number;
  /** With this, a damaged manifest is reported and skipped. Without, it is thrown. */
  onDamage?(error: DamageError): void;
}

/** One tenant's part of the store. */
export interface TenantStore {
  blobs: Blobs & {
    /** Whether it is there. A blob that is, counts as new again for retention. */
    touch(digest: string): Promise<boolean>;
  };
  review(id: string): Promise<StoredReview | undefined>;
  /** Every manifest, in no order, a few at a time. With `sinceMs`, at least those written from that time on. */
  manifests(query?: ManifestQuery): AsyncIterable<Manifest>;
  /** In order. Empty for an unknown series. */
  series(name: string): Promise<SeriesEntry[]>;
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
  /** The bytes underneath, for this package's own functions. */
  readonly driver: Driver;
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
