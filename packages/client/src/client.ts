import { setTimeout as sleep } from "node:timers/promises";
import {
  type AuditEntry,
  type AuditEventPage,
  type AuditFilter,
  auditEventPageSchema,
  auditPageSchema,
  type Caller,
  callerSchema,
  digestSchema,
  type Envelope,
  type EventPage,
  type EventQuery,
  envelopeSchema,
  eventPageSchema,
  type FlakyRequest,
  type FlakyTest,
  flakyTestSchema,
  flakyTestsSchema,
  InputError,
  keysSchema,
  LIMITS,
  type LiveLog,
  liveLogSchema,
  type Manifest,
  type NewToken,
  nameSchema,
  newTokenSchema,
  type PublicKey,
  parseTask,
  type Receipt,
  type ReviewFilter,
  type ReviewPage,
  type ReviewStatus,
  type ReviewSummary,
  receiptSchema,
  receiptsSchema,
  reviewPageSchema,
  reviewStatusSchema,
  type SecretInfo,
  type SecretKey,
  type SecretRequest,
  type SeriesView,
  type SignoffRequest,
  type State,
  type Stats,
  type StatsWindow,
  secretInfoSchema,
  secretsSchema,
  seriesViewSchema,
  sha256,
  statsSchema,
  type Task,
  type TaskInput,
  type Tenant,
  type TenantSettings,
  type TokenInfo,
  type TokenRequest,
  tenantInfoSchema,
  tenantsSchema,
  tokenInfoSchema,
  tokensSchema,
  validate,
  type WithdrawalRequest,
  type WorkerInfo,
  workersSchema,
} from "@veto/core";
import { monotonicFactory } from "ulid";
import type { z } from "zod";
import { batchesOf } from "./batches.ts";
import { VetoError } from "./errors.ts";
import { Forges } from "./forges.ts";
import { type CallOptions, type ClientOptions, type Request, Transport } from "./transport.ts";
import { Webhooks } from "./webhooks.ts";

/** A shorter patch rides in the request, which saves a round trip for each. */
const INLINE_PATCH_LENGTH = 1 << 20;
const BLOB_EXTRA_MS = 240_000;
/** Under the 30 s at which many proxies cut an idle request. */
const POLL_S = 25;
const FOLLOW_MS = 500;
/** A task that is queued outlives an outage, so whoever waits for it should too. */
const WAIT_RETRY_MS = 300_000;

/** Ids that only ever rise, since a list orders the tasks of one request by id. */
const nextId = monotonicFactory();

interface OfTenant {
  tenant?: string | undefined;
}

export interface WaitOptions extends CallOptions {
  /** Called after each poll with the review's state, and with the whole answer, which holds its progress. */
  onState?: (state: State, status: ReviewStatus) => void;
  /** Default: 25. Waiting is never longer for it: the producer answers the moment that a review is done. */
  pollSeconds?: number;
}

/** Throws InputError for what it can refuse by itself, and VetoError for a request that failed. */
export class VetoClient {
  readonly #transport: Transport;
  readonly forges: Forges;
  readonly webhooks: Webhooks;

  constructor(options: ClientOptions) {
    this.#transport = new Transport(options);
    this.forges = new Forges(this.#transport);
    this.webhooks = new Webhooks(this.#transport);
  }

  get url(): string {
    return this.#transport.url;
  }

  /** Receipts come in the order of the tasks. Each task gets an id first, so that no retry can queue it twice. */
  async submit(input: TaskInput | readonly TaskInput[], { signal }: CallOptions = {}): Promise<Receipt[]> {
    const given = [input].flat();
    const checked = given.map((task, index) => parseTask(task, given.length > 1 ? `task ${index + 1}` : "task"));
    const tasks: Task[] = [];
    for (const task of checked) tasks.push(await this.#withPatchUploaded({ ...task, id: task.id ?? nextId() }, signal));
    const receipts: Receipt[] = [];
    try {
      for (const { ids, body } of batchesOf(tasks)) {
        const whole = receiptsSchema.refine(({ reviews }) => ids.every((id, at) => reviews[at]?.id === id));
        receipts.push(
          ...(await this.#transport.json(whole, { method: "POST", path: "/v1/reviews", body, signal })).reviews,
        );
      }
    } catch (error) {
      if (error instanceof VetoError) error.accepted = receipts;
      throw error;
    }
    return receipts;
  }

  async get(id: string, options?: CallOptions): Promise<ReviewStatus> {
    return this.#get(reviewStatusSchema, `/v1/reviews/${segment(id)}`, options);
  }

  async wait(id: string, { signal, onState, pollSeconds = POLL_S }: WaitOptions = {}): Promise<Manifest> {
    const path = `/v1/reviews/${segment(id)}?wait=${pollSeconds}`;
    const request = { signal, extraMs: pollSeconds * 1000, retryForMs: WAIT_RETRY_MS };
    const whole = reviewStatusSchema.refine(({ state, manifest }) => state !== "done" || manifest !== undefined);
    for (;;) {
      const status = await this.#get(whole, path, request);
      onState?.(status.state, status);
      if (status.manifest) return status.manifest;
    }
  }

  /** What a review's commands print, piece by piece, until it is done. `cut` says that some was missed before a piece. */
  async *follow(id: string, { signal }: CallOptions = {}): AsyncGenerator<Omit<LiveLog, "next_cursor">> {
    const schema = receiptSchema.extend(liveLogSchema.shape);
    for (let after = "0-0"; ; ) {
      const path = `/v1/reviews/${segment(id)}/log?${new URLSearchParams({ after })}`;
      const { state, text, cut, next_cursor } = await this.#get(schema, path, { signal, retryForMs: WAIT_RETRY_MS });
      if (text) yield { text, cut };
      if (state === "done") return;
      after = next_cursor;
      await sleep(FOLLOW_MS, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }

  /** One page, newest first. */
  async list(filter: ReviewFilter = {}, options?: CallOptions): Promise<ReviewPage> {
    return this.#get(reviewPageSchema, `/v1/reviews?${queryOf(filter)}`, options);
  }

  /** Every review that matches, newest first. `limit` is the size of a page. */
  async *listAll(filter: ReviewFilter = {}, options?: CallOptions): AsyncGenerator<ReviewSummary> {
    let { cursor } = filter;
    do {
      const page = await this.list({ ...filter, cursor }, options);
      yield* page.reviews;
      cursor = page.next_cursor ?? undefined;
    } while (cursor !== undefined);
  }

  /** The finished reviews after a cursor, oldest first. With `wait`, it answers once there is one. */
  async events(query: EventQuery = {}, options?: CallOptions): Promise<EventPage> {
    return this.#get(eventPageSchema, `/v1/events?${queryOf(query)}`, {
      ...options,
      extraMs: (query.wait ?? 0) * 1000,
    });
  }

  async cancel(id: string, options?: CallOptions): Promise<Receipt> {
    return this.#transport.json(receiptSchema, { method: "DELETE", path: `/v1/reviews/${segment(id)}`, ...options });
  }

  /** Reviews a finished review's change again, and returns the receipt of the new review. */
  async retry(id: string, options?: CallOptions): Promise<Receipt> {
    const path = `/v1/reviews/${segment(id)}/retry`;
    return this.#transport.json(receiptSchema, { method: "POST", path, once: true, ...options });
  }

  async workers(options?: CallOptions): Promise<WorkerInfo[]> {
    return (await this.#get(workersSchema, "/v1/workers", options)).workers;
  }

  /** Signs off a review's open items, and returns the receipt of a new review of the same commits. */
  async signOff(id: string, request: SignoffRequest, options?: CallOptions): Promise<Receipt> {
    const [path, body] = [`/v1/reviews/${segment(id)}/signoff`, JSON.stringify(request)];
    return this.#transport.json(receiptSchema, { method: "POST", path, body, ...options });
  }

  /** Takes back the sign-offs of a review's items, and returns the receipt of a new review of the same commits. */
  async withdrawSignoff(id: string, request: WithdrawalRequest = {}, options?: CallOptions): Promise<Receipt> {
    const [path, body] = [`/v1/reviews/${segment(id)}/withdrawal`, JSON.stringify(request)];
    return this.#transport.json(receiptSchema, { method: "POST", path, body, once: true, ...options });
  }

  /** Every entry of the audit trail that matches, newest first. `limit` is the size of a page. */
  async *audit(filter: AuditFilter = {}, options?: CallOptions): AsyncGenerator<AuditEntry> {
    let { cursor } = filter;
    do {
      const page = await this.#get(auditPageSchema, `/v1/audit?${queryOf({ ...filter, cursor })}`, options);
      yield* page.entries;
      cursor = page.next_cursor ?? undefined;
    } while (cursor !== undefined);
  }

  /** The same as `events`, for the audit trail. */
  async auditEvents(query: EventQuery = {}, options?: CallOptions): Promise<AuditEventPage> {
    const extraMs = (query.wait ?? 0) * 1000;
    return this.#get(auditEventPageSchema, `/v1/audit/events?${queryOf(query)}`, { ...options, extraMs });
  }

  /** Of one repository, or of all. */
  async flakyTests(repo?: string, options?: CallOptions): Promise<FlakyTest[]> {
    const query = new URLSearchParams(repo === undefined ? {} : { repo });
    return (await this.#get(flakyTestsSchema, `/v1/flaky?${query}`, options)).tests;
  }

  async addFlakyTest(request: FlakyRequest, options?: CallOptions): Promise<FlakyTest> {
    const body = JSON.stringify(request);
    return this.#transport.json(flakyTestSchema, { method: "PUT", path: "/v1/flaky", body, ...options });
  }

  async removeFlakyTest({ repo, name }: Omit<FlakyRequest, "until">, options?: CallOptions): Promise<FlakyTest> {
    const path = `/v1/flaky?${new URLSearchParams({ repo, name })}`;
    return this.#transport.json(flakyTestSchema, { method: "DELETE", path, ...options });
  }

  /** Of one repository, or of all. Only the operator may name a tenant, here and in the next two. */
  async secrets(filter: { repo?: string | undefined } & OfTenant = {}, options?: CallOptions): Promise<SecretInfo[]> {
    return (await this.#get(secretsSchema, `/v1/secrets?${queryOf(filter)}`, options)).secrets;
  }

  async setSecret(request: SecretRequest & OfTenant, options?: CallOptions): Promise<SecretInfo> {
    const body = JSON.stringify(request);
    return this.#transport.json(secretInfoSchema, { method: "PUT", path: "/v1/secrets", body, ...options });
  }

  async removeSecret({ repo, name, tenant }: SecretKey & OfTenant, options?: CallOptions): Promise<SecretInfo> {
    const path = `/v1/secrets?${queryOf({ repo, name, tenant })}`;
    return this.#transport.json(secretInfoSchema, { method: "DELETE", path, ...options });
  }

  async attestation(id: string, options?: CallOptions): Promise<Envelope> {
    return this.#get(envelopeSchema, `/v1/reviews/${segment(id)}/attestation`, options);
  }

  async blob(digest: string, options?: CallOptions): Promise<Buffer> {
    const path = `/v1/blobs/${validate(digestSchema, digest, "digest")}`;
    const bytes = await this.#transport.bytes({ method: "GET", path, extraMs: BLOB_EXTRA_MS, ...options });
    if (sha256(bytes) !== digest)
      throw new VetoError("bad_answer", `${this.url} sent bytes that do not match ${digest}`);
    return bytes;
  }

  /** Returns the digest. */
  async putBlob(bytes: Uint8Array, options?: CallOptions): Promise<string> {
    if (bytes.length > LIMITS.blobBytes) throw new InputError(`a blob is at most ${LIMITS.blobBytes >> 20} MB`);
    const digest = sha256(bytes);
    const path = `/v1/blobs/${digest}`;
    await this.#transport.bytes({ method: "PUT", path, body: bytes, extraMs: BLOB_EXTRA_MS, ...options });
    return digest;
  }

  async series(name: string, options?: CallOptions): Promise<SeriesView> {
    return this.#get(seriesViewSchema, `/v1/series/${segment(name)}`, options);
  }

  async stats(window: StatsWindow = "1h", options?: CallOptions): Promise<Stats> {
    return this.#get(statsSchema, `/v1/stats?${new URLSearchParams({ window })}`, options);
  }

  /** Every public key that has signed. */
  async keys(options?: CallOptions): Promise<PublicKey[]> {
    return (await this.#get(keysSchema, "/v1/keys", options)).keys;
  }

  async me(options?: CallOptions): Promise<Caller> {
    return this.#get(callerSchema, "/v1/me", options);
  }

  async createToken(request: TokenRequest, options?: CallOptions): Promise<NewToken> {
    const body = JSON.stringify(request);
    return this.#transport.json(newTokenSchema, { method: "POST", path: "/v1/tokens", body, once: true, ...options });
  }

  async tokens(options?: CallOptions): Promise<TokenInfo[]> {
    return (await this.#get(tokensSchema, "/v1/tokens", options)).tokens;
  }

  async revokeToken(id: string, options?: CallOptions): Promise<TokenInfo> {
    const path = `/v1/tokens/${segment(id)}`;
    return this.#transport.json(tokenInfoSchema, { method: "DELETE", path, ...options });
  }

  async tenants(options?: CallOptions): Promise<Tenant[]> {
    return (await this.#get(tenantsSchema, "/v1/tenants", options)).tenants;
  }

  /** Makes the tenant if it is new, and changes only the settings that are given. */
  async setTenant(name: string, settings: Partial<TenantSettings>, options?: CallOptions): Promise<Tenant> {
    const [path, body] = [`/v1/tenants/${segment(name)}`, JSON.stringify(settings)];
    return this.#transport.json(tenantInfoSchema, { method: "PUT", path, body, ...options });
  }

  #get<Schema extends z.ZodType>(schema: Schema, path: string, rest?: Partial<Request>): Promise<z.output<Schema>> {
    return this.#transport.json(schema, { ...rest, method: "GET", path });
  }

  async #withPatchUploaded(task: Task, signal: CallOptions["signal"]): Promise<Task> {
    if (task.kind !== "patch" || typeof task.patch !== "string" || task.patch.length <= INLINE_PATCH_LENGTH)
      return task;
    return { ...task, patch: { blob: await this.putBlob(Buffer.from(task.patch), { signal }) } };
  }
}

function queryOf(fields: object): URLSearchParams {
  return new URLSearchParams(
    Object.entries(fields).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, `${one}`])),
  );
}

/** Checked first, since an empty name or `..` would reach another route. */
function segment(name: string): string {
  return encodeURIComponent(validate(nameSchema, name, `the name ${JSON.stringify(name.slice(0, 50))}`));
}
