import { S3Client, S3ServiceException } from "@aws-sdk/client-s3";
import { errnoOf, InputError, messageOf } from "@veto/core";
import { StoreError } from "../errors.ts";
import { RefusedWrites } from "../refused-writes.ts";

const CONNECT_TIMEOUT_MS = 2000;
/** Of silence, not in all, so that a large blob on a slow link still arrives. */
const IDLE_TIMEOUT_MS = 5000;
const MAX_SOCKETS = 64;

/** S3 has no error for a full bucket, so each server has its own. */
const FULL = /Quota|StorageFull|InsufficientStorage/i;

/** A connection to one prefix of one bucket. */
export class Bucket {
  readonly client: S3Client;
  readonly name: string;
  readonly location: string;
  readonly refusedWrites = new RefusedWrites();
  /** When a request last failed, by `performance.now()`. */
  failedAtMs = Number.NEGATIVE_INFINITY;
  readonly #prefix: string;

  constructor(location: string, env: NodeJS.ProcessEnv) {
    const [name = "", ...prefix] = location.slice("s3://".length).split("/");
    this.location = location;
    this.name = name;
    this.#prefix = prefix.map((part) => `${part}/`).join("");
    this.client = connect(env);
  }

  at(path: string): { Bucket: string; Key: string } {
    return { Bucket: this.name, Key: `${this.#prefix}${path}` };
  }

  failure(cause: unknown): StoreError {
    const detail =
      cause instanceof S3ServiceException
        ? `${cause.name} (HTTP ${statusOf(cause)}): ${cause.message}`
        : messageOf(cause) || errnoOf(cause);
    const error = new StoreError(`the store at ${this.location} failed: ${detail}`, { cause });
    this.failedAtMs = performance.now();
    const isFull = statusOf(cause) === 507 || (cause instanceof S3ServiceException && FULL.test(cause.name));
    return isFull ? this.refusedWrites.note(error) : error;
  }

  readonly fail = (cause: unknown): never => {
    throw this.failure(cause);
  };

  /** As a `catch` handler, turns a missing object into `undefined`. A missing bucket is a failure. */
  readonly ifAbsent = (error: unknown): undefined => {
    const absent = error instanceof S3ServiceException && ["NoSuchKey", "NotFound"].includes(error.name);
    return absent ? undefined : this.fail(error);
  };
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

/** Whatever `env` leaves open, the SDK looks up in its usual places: profiles, web identity, an instance's role. */
function connect(env: NodeJS.ProcessEnv): S3Client {
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint))) {
    throw new InputError("AWS_ENDPOINT_URL must be a URL that starts with http:// or https://");
  }
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (Boolean(accessKeyId) !== Boolean(secretAccessKey)) {
    throw new InputError("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
  }
  // The SDK's notice about its future releases would land among a service's JSON logs.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const agent = { keepAlive: true, maxSockets: MAX_SOCKETS };
  return new S3Client({
    endpoint,
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (endpoint && "us-east-1"),
    ...(accessKeyId &&
      secretAccessKey && {
        credentials: { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined },
      }),
    // Other servers seldom have a DNS name for each bucket.
    forcePathStyle: endpoint !== undefined,
    followRegionRedirects: true,
    // Digests and signatures already cover what is read, and many servers refuse the SDK's own checksums.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    maxAttempts: 2,
    requestHandler: {
      connectionTimeout: CONNECT_TIMEOUT_MS,
      socketTimeout: IDLE_TIMEOUT_MS,
      httpAgent: agent,
      httpsAgent: agent,
    },
  });
}
