import { stripVTControlCharacters } from "node:util";
import type { Manifest } from "@veto/core";
import { chooseArtifact } from "../reviews/output/account.ts";
import { plain } from "../terminal.ts";

export const MOST_LINES = 200;
const LINE_CHARS = 300;

interface Part {
  from_line?: number | undefined;
  search?: string | undefined;
  lines: number;
}

/** The logs of held-out tests are not offered, even if this machine's store or its token could give them. */
export function chooseLog(manifest: Manifest, name: string | undefined): [name: string, digest: string] {
  const offered = Object.entries(manifest.artifacts).filter(([artifact]) => !artifact.includes("held_out"));
  return chooseArtifact({ ...manifest, artifacts: Object.fromEntries(offered) }, name);
}

/** With neither `from_line` nor `search`, the end of the log. */
export function logPart(name: string, log: string, { from_line, search, lines }: Part): string[] {
  const all = log === "" ? [] : log.replace(/\r?\n$/, "").split("\n");
  const first = from_line ?? (search === undefined ? Math.max(1, all.length - lines + 1) : 1);
  const wanted = search?.toLowerCase() ?? "";
  const shown: string[] = [];
  for (let number = first; number <= all.length; number++) {
    const line = stripVTControlCharacters(all[number - 1] ?? "").trimEnd();
    const found = line.toLowerCase().indexOf(wanted);
    if (found < 0) continue;
    if (shown.length === lines) return [heading(name, all), ...shown, `There is more, with from_line: ${number}.`];
    shown.push(`${number} │ ${plain(around(line, found))}`.trimEnd());
  }
  return [heading(name, all), ...(shown.length > 0 ? shown : ["No line matches."])];
}

const heading = (name: string, lines: string[]): string => `${name} ends at line ${lines.length}.`;

function around(line: string, index: number): string {
  const start = index < LINE_CHARS / 2 ? 0 : index - LINE_CHARS / 2;
  return `${start > 0 ? "…" : ""}${line.slice(start, start + LINE_CHARS)}${line.length > start + LINE_CHARS ? "…" : ""}`;
}
