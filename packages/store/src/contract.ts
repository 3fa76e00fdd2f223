import type { Readable } from "node:stream";
import type { Blobs, Envelope, Manifest, PublicKey, SeriesEntry, SeriesStanding, SignoffRecords } from "@veto/core";
import type { AuditTrail } from "./audit.ts";
import type { Driver } from "./driver.ts";
import type { DamageError } from "./errors.ts";
import type { FlakyTests } from "./flaky.ts";
import type { Secrets } from "./secrets.ts";

export interface StoredReview {
  envelope: Envelope;
  manifest: Manifest;
}

/** What the store holds after a write. The first write for an id wins. */
export interface WrittenReview extends StoredReview {
  /** This write won. It is true at most once for a review, however many write it. */
  created: boolean;
}

/** Adds an attempt and its review, unless the id has one. `build` is called again if another writer takes the place. */
export type AppendAttempt = (
  attempt: SeriesEntry,
  build: (standing: SeriesStanding) => StoredReview,
) => Promise<WrittenReview>;

export interface ManifestQuery {
  sinceMs?: number;
  /** With this, a damaged manifest is reported and skipped. Without, it is thrown. */
  onDamage?(error: DamageError): void;
}

export interface OpenBlob {
  bytes: number;
  /** Read on demand. For a damaged blob it ends with a DamageError, in place of its last piece. */
  content: Readable;
}

export interface StoredBlobs extends Blobs {
  open(digest: string): Promise<OpenBlob | undefined>;
  /** Whether it is there. A blob that is, counts as new again for retention. */
  touch(digest: string): Promise<boolean>;
}

/** One tenant's part of the store. */
export interface TenantStore {
  blobs: StoredBlobs;
  /** The logs of held-out tests, which a change's author must not read. */
  hiddenBlobs: StoredBlobs;
  signoffs: SignoffRecords;
  audit: AuditTrail;
  flaky: FlakyTests;
  secrets: Secrets;
  /** Writes them as one durable batch, and reads each back. */
  add(reviews: readonly StoredReview[]): Promise<WrittenReview[]>;
  seriesWriter(name: string): AppendAttempt;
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

export interface KeyToPublish {
  keyid: string;
  publicPem: string;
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
  /** Records a public key for good. It becomes the current one only if there is none. */
  recordKey(key: KeyToPublish): Promise<void>;
  /** Records it, and makes it the current one. */
  publishKey(key: KeyToPublish): Promise<void>;
  /** The current key comes first. */
  keys(): Promise<PublicKey[]>;
  /** Shows within two seconds that the store can be written and read. It is cheap enough to call every second. */
  probe(): Promise<void>;
  close(): void;
}
