export type DiffErrorCode = "patch_empty" | "patch_malformed" | "patch_unsupported" | "patch_too_large";

/** Unwinds the parser. It holds an offset, so that lines are counted only when something is wrong. */
export class Refusal extends Error {
  override name = "Refusal";
  readonly offset: number;
  readonly code: DiffErrorCode;

  constructor(offset: number, message: string, code: DiffErrorCode = "patch_malformed") {
    super(message);
    this.offset = offset;
    this.code = code;
  }
}
