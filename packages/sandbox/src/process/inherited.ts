import { openSync } from "node:fs";
import { namesIn, textOf } from "../if-present.ts";

const O_CLOEXEC = 0o2000000;

let blanks: (number | "ignore")[] | undefined;

/**
 * Extends a child's `stdio` so that it gets /dev/null in place of each descriptor that the worker itself inherited,
 * such as a lock or a socket of whatever started it. Neither Node nor bwrap closes those.
 */
export function withoutInherited<T>(stdio: T[]): (T | number | "ignore")[] {
  blanks ??= findBlanks();
  return [...stdio, ...blanks.slice(stdio.length)];
}

function findBlanks(): (number | "ignore")[] {
  const inherited = namesIn("/proc/self/fdinfo")
    .map(Number)
    .filter((fd) => {
      const flags = /^flags:\s+(\d+)/m.exec(textOf(`/proc/self/fdinfo/${fd}`))?.[1];
      return fd > 2 && flags !== undefined && (Number.parseInt(flags, 8) & O_CLOEXEC) === 0;
    });
  if (inherited.length === 0) return [];
  const nothing = openSync("/dev/null", "r");
  return Array.from({ length: Math.max(...inherited) + 1 }, (_, fd) => (inherited.includes(fd) ? nothing : "ignore"));
}
