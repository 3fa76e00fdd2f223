import { named } from "@veto/core";
import { matcherOf } from "@veto/globs";
import { type DiffContext, objecting, passing, type Seen } from "./check.ts";

export function paths({ rules, files }: DiffContext): Seen {
  const isAllowed = matcherOf(rules.paths.allow);
  const isForbidden = matcherOf(rules.paths.forbid);
  // An alias need not be allowed, but must not be forbidden.
  const forbidden = [...files.paths, ...files.aliases].filter(isForbidden);
  const outside = files.paths.filter((path) => !isAllowed(path) && !isForbidden(path));
  if (forbidden.length + outside.length === 0) return passing("every changed path is allowed");
  const offences = [
    forbidden.length > 0 && `paths.forbid covers ${named([...new Set(forbidden)])}`,
    outside.length > 0 && `paths.allow does not cover ${named([...new Set(outside)])}`,
  ];
  return objecting("path_forbidden", offences.filter(Boolean).join("; "));
}
