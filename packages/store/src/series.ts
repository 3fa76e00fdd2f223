// A series is a run of numbered records with no gaps. Each holds its attempt's signed envelope, and nobody
// adds a record before the last one's manifest is in place. So a review with no manifest is in no record yet, a record
// and its manifest never disagree, and an attempt reads only the record before it. That one then has no use for its
// scores and its envelope, and in a long series loses them.
import {
  type Envelope,
  envelopeSchema,
  type SeriesEntry,
  type SeriesStanding,
  seriesEntrySchema,
  standingOf,
} from "@veto/core";
import { z } from "zod";
import type { Driver } from "./driver.ts";
import { DamageError } from "./errors.ts";
import { hashed, pathsOf, type TenantPaths } from "./layout.ts";
import { lastNumber } from "./numbered.ts";
import { parseStored } from "./stored-json.ts";

const recordSchema = z.object({
  schema: z.literal("veto.attempt.v1"),
  attempt: seriesEntrySchema,
  /** The score history up to this attempt, each with whether it was defaulted. */
  scores: z.array(z.tuple([z.number(), z.boolean()])).optional(),
  /** How many records up to this one follow a sign-off, and so are no attempts. */
  followers: z.int().optional(),
  envelope: envelopeSchema.optional(),
});
type SeriesRecord = z.infer<typeof recordSchema>;

const READ_AT_ONCE = 16;
/** With fewer scores, a record is too small to be worth a second write. */
const COMPACTED_FROM = 32;

export class Series {
  readonly #driver: Driver;
  readonly #paths: TenantPaths;
  readonly #name: string;
  #known = 0;

  constructor(driver: Driver, tenant: string, name: string) {
    this.#driver = driver;
    this.#paths = pathsOf(tenant);
    this.#name = name;
  }

  async attempts(): Promise<SeriesEntry[]> {
    const length = await this.#length();
    const attempts: SeriesEntry[] = [];
    while (attempts.length < length) {
      const count = Math.min(READ_AT_ONCE, length - attempts.length);
      const reads = Array.from({ length: count }, (_, index) => this.#read(attempts.length + index + 1));
      attempts.push(...(await Promise.all(reads)).map(({ attempt }) => attempt));
    }
    return attempts;
  }

  /** Adds an attempt and its manifest, unless the review has one. Says whether it did. */
  async append(attempt: SeriesEntry, envelopeFor: (standing: SeriesStanding) => Envelope): Promise<boolean> {
    for (;;) {
      const length = await this.#length();
      const last = length > 0 ? await this.#read(length) : undefined;
      if (last?.envelope?.payload && !(await this.#manifest(last.attempt.id))) {
        await this.#writeManifest(last.attempt, last.envelope);
      }
      const existing = await this.#manifest(attempt.id);
      if (existing) {
        // Its writer may not have synced it yet. A write that loses still does that.
        await this.#create(attempt.id, existing);
        return false;
      }
      const earlier = last?.scores ?? [];
      const history = [...earlier.map(([score, defaulted]) => ({ ...attempt, score, defaulted })), attempt];
      const followers = (last?.followers ?? 0) + Number(length > 0 && attempt.follows !== undefined);
      const standing = { ...standingOf(this.#name, history), attempt: length + 1 - followers };
      const scores = attempt.score === null ? earlier : earlier.concat([[attempt.score, attempt.defaulted]]);
      const record = {
        schema: "veto.attempt.v1",
        attempt,
        scores: scores.slice(-standing.score_history.length),
        ...(followers > 0 && { followers }),
        envelope: envelopeFor(standing),
      } satisfies SeriesRecord;
      if (await this.#driver.objects.create(this.#path(length + 1), `${JSON.stringify(record)}\n`)) {
        await this.#writeManifest(attempt, record.envelope);
        if (earlier.length >= COMPACTED_FROM) {
          await this.#driver.objects.put(
            this.#path(length),
            `${JSON.stringify({ schema: record.schema, attempt: last?.attempt })}\n`,
          );
        }
        return true;
      }
    }
  }

  async #length(): Promise<number> {
    this.#known = await lastNumber(this.#driver.objects, (number) => this.#path(number), this.#known);
    return this.#known;
  }

  async #read(number: number): Promise<SeriesRecord> {
    const json = await this.#driver.objects.get(this.#path(number));
    if (!json) throw new DamageError(`${this.#path(number)} is missing from the store, and later attempts are there`);
    return parseStored(recordSchema, json, this.#path(number));
  }

  async #manifest(id: string): Promise<Buffer | undefined> {
    return (await this.#driver.envelopes.read(this.#paths.manifests, [hashed(id)]))[0];
  }

  #writeManifest(attempt: SeriesEntry, envelope: Envelope): Promise<void> {
    return this.#create(attempt.id, Buffer.from(JSON.stringify(envelope)));
  }

  async #create(id: string, json: Buffer): Promise<void> {
    await this.#driver.envelopes.create(this.#paths.manifests, [{ name: hashed(id), json }]);
  }

  #path(number: number): string {
    return this.#paths.attempt(this.#name, number);
  }
}
