import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "@veto/core";
import { namesIn, orUndefined } from "../if-present.ts";
import { realPathOf } from "./layout.ts";

/** A digest of the programs in some folders, by size and date. `settings` is whatever else decides what they do. */
export function fingerprint(folders: string[], settings: unknown): string {
  const lines = [process.platform, process.arch, JSON.stringify(settings)];
  for (const folder of new Set(folders.map((path) => realPathOf(path) ?? path))) {
    const programs = namesIn(folder)
      .sort()
      .map((name) => join(folder, name));
    // A shim stays the same when its manager is told to use another version.
    const choices = folder.endsWith("/shims") ? ["version", "versions"].map((name) => join(dirname(folder), name)) : [];
    for (const path of [...programs, ...choices]) {
      const status = orUndefined(() => statSync(path));
      lines.push(`${path} ${status?.size} ${status?.mtimeMs}`);
    }
  }
  return sha256(lines.join("\n"));
}
