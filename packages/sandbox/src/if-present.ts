// For what may be absent, or vanish while it is read: an entry of /proc, a file of a running command.
import { readdirSync, readFileSync } from "node:fs";

export function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const textOf = (path: string): string => orUndefined(() => readFileSync(path, "utf8")) ?? "";
export const namesIn = (folder: string): string[] => orUndefined(() => readdirSync(folder)) ?? [];
