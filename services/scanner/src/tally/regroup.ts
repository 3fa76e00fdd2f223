import { signatureOf } from "../text/signature.ts";
import { bestFirst, type Group, idOf, MAX_ORIGINS } from "./group.ts";

/** Gives the groups of a v1 state today's signatures, and joins those that then share one. */
export function regrouped(stored: (Group & { former_ids?: unknown })[]): Group[] {
  const groups = new Map<string, Group>();
  for (const { former_ids, ...old } of stored.toSorted(bestFirst)) {
    // The second release wrote that field, and has the same signatures as this one.
    const group = former_ids || old.source === "test" ? old : renamed(old);
    const first = groups.get(group.id);
    groups.set(group.id, first ? joined(first, group) : group);
  }
  return [...groups.values()];
}

function renamed(old: Group): Group {
  const signature = signatureOf(old.signature);
  return { ...old, signature, id: idOf({ ...old, signature }) };
}

function joined(first: Group, other: Group): Group {
  const count = first.count + other.count;
  const seenSince = ({ count, filed }: Group): number => (filed ? count - filed.count : 0);
  const filed = first.filed ?? other.filed;
  const times = [first, other]
    .flatMap(({ first_seen_ms, last_seen_ms }) => [first_seen_ms ?? [], last_seen_ms ?? []])
    .flat();
  return {
    ...first,
    count,
    origins: [...new Set([...first.origins, ...other.origins])].slice(0, MAX_ORIGINS),
    ...(times.length > 0 && { first_seen_ms: Math.min(...times), last_seen_ms: Math.max(...times) }),
    read_ms: Math.max(first.read_ms, other.read_ms),
    filed: filed && { ...filed, count: count - seenSince(first) - seenSince(other) },
  };
}
