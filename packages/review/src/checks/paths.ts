import type { Check, Policy } from "@veto/core";
import { matcherOf } from "@veto/globs";
import { named, objecting, passing } from "./check.ts";

/** `aliases` are other paths that a diff could be taken to mean. They need not be allowed, but must not be forbidden. */
export function checkPaths(rules: Policy["paths"], paths: readonly string[], aliases: readonly string[] = []): Check {
  const isAllowed = matcherOf(rules.allow);
  const isForbidden = matcherOf(rules.forbid);
  const forbidden = [...paths.filter(isForbidden), ...aliases.filter(isForbidden)];
  const outside = paths.filter((path) => !isAllowed(path) && !isForbidden(path));
  if (forbidden.length + outside.length === 0) return passing("paths", "every changed path is allowed");
  const offences = [
    forbidden.length > 0 && `paths.forbid covers ${named([...new Set(forbidden)])}`,
    outside.length > 0 && `paths.allow does not cover ${named([...new Set(outside)])}`,
  ];
  return objecting("paths", "path_forbidden", offences.filter(Boolean).join("; "));
}
