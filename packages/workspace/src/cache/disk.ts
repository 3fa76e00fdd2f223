import { errnoOf } from "@veto/core";
import { roomAt } from "@veto/sandbox";

/** Whether a full disk under `folder` may be what caused `error`. git and the sandbox tell of one only in words. */
export function isDiskFull(folder: string, error: unknown): boolean {
  if (["ENOSPC", "EDQUOT"].includes(errnoOf(error) ?? "")) return true;
  try {
    return roomAt(folder).isFull;
  } catch {
    // The folder has been deleted, which the leases in it will show.
    return false;
  }
}
