import type { ReasonCode } from "@veto/core";

/** A tree points at something that cannot be had. Whose fault that is depends on whether the base points at it too. */
export class Missing extends Error {
  override name = "Missing";

  constructor(
    message: string,
    readonly codes: { ofChange: ReasonCode; otherwise: ReasonCode },
    /** The commits or LFS objects that are absent. */
    readonly ids: string[] = [],
  ) {
    super(message);
  }
}

export const absent = (message: string, ids: string[]): Missing =>
  new Missing(message, { ofChange: "content_missing", otherwise: "commit_missing" }, ids);

export const unusable = (message: string): Missing =>
  new Missing(message, { ofChange: "content_missing", otherwise: "base_broken" });

export const tooLarge = (message: string): Missing =>
  new Missing(message, { ofChange: "limit_exceeded", otherwise: "base_broken" });
