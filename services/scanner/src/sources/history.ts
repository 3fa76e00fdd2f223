import type { VetoClient } from "@veto/client";
import { LIMITS, type Manifest, type ReviewSummary } from "@veto/core";
import { z } from "zod";

/** Reviews are listed by when they were accepted, and end in another order: so a time alone cannot mark the place. */
export const cursorSchema = z.object({
  /** All that was accepted before this has been read. */
  from_ms: z.number(),
  /** The reviews accepted since then that have been read too. */
  read: z.array(z.string()),
});
export type Cursor = z.infer<typeof cursorSchema>;

export type History = Pick<VetoClient, "listAll" | "get">;

/** Producers' clocks differ, so a review can enter the list a little behind its head. */
const OVERLAP_MS = 5 * 60_000;
const READ_AT_ONCE = 8;

/** The fleet's manifests that could hold a finding and are not read yet. It moves `cursor` as it goes. */
export async function* unreadManifests(
  client: History,
  cursor: Cursor,
  { sinceMs = 0, signal }: { sinceMs?: number | undefined; signal?: AbortSignal | undefined },
): AsyncGenerator<Manifest> {
  const read = new Set(cursor.read);
  const rows: { id: string; acceptedMs: number }[] = [];
  let next: number | undefined;
  for await (const row of client.listAll({ limit: LIMITS.pageSize }, { signal })) {
    const acceptedMs = Date.parse(row.accepted_at);
    if (acceptedMs < Math.max(cursor.from_ms, sinceMs)) break;
    next ??= Math.min(acceptedMs, Date.now()) - OVERLAP_MS;
    if (row.kind === "finding") continue;
    if (row.state !== "done") next = Math.min(next, acceptedMs);
    else if (mayHoldFinding(row)) rows.push({ id: row.id, acceptedMs });
  }

  const unread = rows.filter(({ id }) => !read.has(id)).reverse();
  for (let start = 0; start < unread.length; start += READ_AT_ONCE) {
    const batch = unread.slice(start, start + READ_AT_ONCE);
    for (const { id, manifest } of await Promise.all(batch.map(({ id }) => client.get(id, { signal })))) {
      cursor.read.push(id);
      if (manifest) yield manifest;
    }
  }
  cursor.from_ms = Math.max(cursor.from_ms, next ?? 0);
  cursor.read = rows.filter(({ acceptedMs }) => acceptedMs >= cursor.from_ms).map(({ id }) => id);
}

/** A row shows no warnings, so any review that may have run tests has to be fetched. */
function mayHoldFinding({ repo, reasons }: ReviewSummary): boolean {
  return repo !== undefined || reasons.some(({ owner }) => owner === "environment");
}
