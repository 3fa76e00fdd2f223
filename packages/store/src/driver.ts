import type { DamageError } from "./errors.ts";

export interface Entry {
  bytes: number;
  modifiedMs: number;
}

/** Bytes under paths. A write is whole or absent, and durable once it returns. Failures are StoreErrors. */
export interface Objects {
  get(path: string): Promise<Buffer | undefined>;
  range(path: string, start: number, length: number): Promise<Buffer | undefined>;
  stat(path: string): Promise<Entry | undefined>;
  put(path: string, content: Uint8Array | string): Promise<void>;
  /** Writes only if nothing is there, and says whether it did. */
  create(path: string, content: Uint8Array | string): Promise<boolean>;
  /** Makes it new again, and says whether it is there. */
  touch(path: string): Promise<boolean>;
  remove(path: string): Promise<void>;
  /** The root is the folder "". */
  list(folder: string): AsyncIterable<Entry & { name: string }>;
  subfolders(folder: string): Promise<string[]>;
}

export interface NamedEnvelope {
  name: string;
  /** JSON on one line. */
  json: Buffer;
}

/** Write-once envelopes. They come in batches, and each driver makes a batch durable in its own cheapest way. */
export interface Envelopes {
  /** Says of each whether it was written, as opposed to there already. */
  create(folder: string, envelopes: readonly NamedEnvelope[]): Promise<boolean[]>;
  read(folder: string, names: readonly string[]): Promise<(Buffer | undefined)[]>;
  remove(folder: string, name: string): Promise<void>;
  scan(folder: string, query: { sinceMs?: number }): AsyncIterable<NamedEnvelope | DamageError>;
}

export interface OpenOptions {
  /** Whether a store that is absent is made. Without, that is StoreAbsent. Default: true. */
  create?: boolean;
  /** The caller will only read, so nothing is written to test the server. */
  readOnly?: boolean;
}

export interface Driver {
  objects: Objects;
  envelopes: Envelopes;
  /** Writes a few bytes and reads them back. */
  probe(): Promise<void>;
  close(): void;
}
