/** What a user handed over cannot be used. The message names the cause, and is shown as it is. */
export class InputError extends Error {
  override name = "InputError";
}

/** An input that is refused only for its size. */
export class TooLargeError extends InputError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
