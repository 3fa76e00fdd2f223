import { NO_FILE } from "./file-lines.ts";
import { quote } from "./quoting.ts";
import type { Section } from "./section.ts";

export interface CleanPatch {
  /** Always with the prefixes a/ and b/, so `git apply` needs no -p. */
  bytes: Buffer;
  /** `git apply` needs --unidiff-zero, because a hunk has no context. */
  unidiffZero: boolean;
}

/** Headers are written afresh from what was read, so that git cannot take them for other paths than Veto did. */
export function toCleanPatch(sections: Section[]): CleanPatch {
  return {
    bytes: Buffer.from(
      sections.map((section) => `${headerOf(section).join("\n")}\n${bodyOf(section)}\n`).join(""),
      "latin1",
    ),
    unidiffZero: sections.some(({ status, body }) => !body.anchored && status !== "added" && status !== "deleted"),
  };
}

function headerOf(section: Section): string[] {
  const { format, status, oldName, newName, body } = section;
  const [before, after] = [quote(`a/${oldName}`), quote(`b/${newName}`)];
  const fileLines = [`--- ${status === "added" ? NO_FILE : before}`, `+++ ${status === "deleted" ? NO_FILE : after}`];
  if (format === "plain" && body.hunks > 0) return fileLines;
  return [`diff --git ${before} ${after}`, ...metadataOf(section), ...(body.hunks > 0 ? fileLines : [])];
}

function metadataOf({ status, oldName, newName, oldMode, newMode, index, binary, body }: Section): string[] {
  const lines: string[] = [];
  if (status === "added") lines.push(`new file mode ${newMode}`);
  else if (status === "deleted") lines.push(`deleted file mode ${oldMode}`);
  else if (oldMode !== newMode) lines.push(`old mode ${oldMode}`, `new mode ${newMode}`);
  if (oldName !== newName) {
    const verb = status === "renamed" ? "rename" : "copy";
    lines.push(`${verb} from ${quote(oldName)}`, `${verb} to ${quote(newName)}`);
  }
  // Given the real hashes, git would take missing binary data from whatever the repository happens to hold. Given
  // none, it would pass over the file. Given these, it says that the data is missing.
  if (binary && body.text === "" && status !== "deleted") lines.push("index 1111111..2222222");
  else if (index !== undefined) lines.push(`index ${index}`);
  return lines;
}

function bodyOf({ body, binary, crlf }: Section): string {
  if (body.text === "") return binary ? "Binary files a and b differ\n" : "";
  const whole = body.text.endsWith("\n") ? body.text : `${body.text}\n`;
  return crlf || binary ? whole.replaceAll("\r\n", "\n") : whole;
}
