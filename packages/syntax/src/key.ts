import { createHash } from "node:crypto";

/** A short text that is equal for two things only if their labels and parts are. */
export function keyOf(label: string, parts: string[] = []): string {
  const text = `${label}(${parts.join()})`;
  return text.length <= 160 ? text : createHash("sha256").update(text).digest("base64").slice(0, 24);
}
