/** Carries an error from the caller's own blobs or callbacks past the code that turns errors into reasons. */
export class CallerError extends Error {
  override name = "CallerError";
}

export function asCallerError(cause: unknown): never {
  throw new CallerError("the caller failed", { cause });
}
