import type { Comment } from "@veto/forge";
import type { Tracked } from "../state.ts";

/** A comment with commands. Each command returns why it is refused, if it is. */
export interface Request {
  tracked: Tracked;
  comment: Comment;
  /** Veto's own comment, as the forge has it. */
  own: Comment | undefined;
}
