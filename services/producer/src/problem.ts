import { STATUS_CODES } from "node:http";
import { InputError, messageOf, NothingToSignOff, type Problem, TooLargeError } from "@veto/core";
import { isOutage } from "@veto/fleet";
import { ForgeError } from "@veto/forge";
import { DamageError } from "@veto/store";

/** An answer other than success. The message is the problem's `detail`. */
export class Refusal extends Error {
  readonly status: number;
  readonly headers: Record<string, string>;

  constructor(status: number, detail: string, headers: Record<string, string> = {}) {
    super(detail);
    this.status = status;
    this.headers = headers;
  }

  toProblem(): Problem {
    return {
      type: "about:blank",
      title: STATUS_CODES[this.status] ?? "Error",
      status: this.status,
      detail: this.message,
    };
  }
}

/** The same words whether it never existed or is another tenant's. */
export function notFound(what: string): never {
  throw new Refusal(404, `there is no such ${what}`);
}

export function toRefusal(error: unknown, maxBodyBytes: number): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof NothingToSignOff) return new Refusal(409, error.message);
  if (error instanceof InputError) return new Refusal(error instanceof TooLargeError ? 413 : 400, error.message);
  if (error instanceof DamageError) return new Refusal(500, error.message);
  if (isOutage(error)) return new Refusal(503, messageOf(error), { "retry-after": "1" });
  if (error instanceof ForgeError) return new Refusal(502, `the forge could not be asked: ${error.message}`);
  const status = error instanceof Error && "statusCode" in error ? Number(error.statusCode) : 500;
  if (status === 413) {
    const size = maxBodyBytes < 1024 ** 2 ? `${maxBodyBytes / 1024} KB` : `${maxBodyBytes / 1024 ** 2} MB`;
    return new Refusal(413, `the body is larger than ${size}`);
  }
  return status < 500
    ? new Refusal(status, messageOf(error))
    : new Refusal(500, "the producer failed; its log has the cause");
}
