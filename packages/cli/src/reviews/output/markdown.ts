import { EXIT_CODES, type Manifest, type NamedTests, type Reason, type State } from "@veto/core";
import { adviceFor, durationOf, factsOf, MEANINGS, mainLogOf, subjectOf, testGroupsOf, WHOSE } from "./account.ts";
import { commandLine, oneLine } from "./lines.ts";

/** GitHub refuses a comment of over 65,536 characters. This leaves room for what a workflow adds. */
export const COMMENT_BYTES = 60_000;
const ITEMS_SHOWN = 10;
const ICONS: Record<number, string> = { 0: "✅", 1: "❌", 3: "⚠️" };

/** A manifest as a pull request comment. */
export function manifestAsMarkdown(manifest: Manifest, logsCommand: string | undefined): string[] {
  const { id, outcome, reasons, warnings } = manifest;
  const log = logsCommand && mainLogOf(manifest) ? ` · Full log: ${code(commandLine(logsCommand, id), 1000)}` : "";
  return [
    `### ${ICONS[EXIT_CODES[outcome]]} Veto: ${outcome.replace("_", " ")}`,
    "",
    `${code(subjectOf(manifest))} · ${MEANINGS[outcome]}`,
    "",
    ...section("Reasons", reasons.map(reasonItem)),
    ...testGroupsOf(manifest).flatMap(({ title, first, count }) => section(title, first.map(testItem), count)),
    ...section(
      "Warnings",
      warnings.map((warning) => `${code(warning.code)}: ${code(warning.message, 500)}`),
    ),
    ...section(
      "Details",
      factsOf(manifest).map(({ label, text, own }) => `${label}: ${own ? text : code(text, 500)}`),
      undefined,
      2 * ITEMS_SHOWN,
    ),
    `Review ${code(id)} took ${durationOf(manifest)}${log}`,
  ];
}

export function pendingAsMarkdown(id: string, state: State): string {
  return `### ⏳ Veto: no result yet\n\nReview ${code(id)} is still ${state}.\n`;
}

function section(title: string, items: string[], count = items.length, maxItems = ITEMS_SHOWN): string[] {
  if (count === 0) return [];
  const shown = items.slice(0, maxItems);
  const rest = count > shown.length ? [`and ${count - shown.length} more`] : [];
  return [`**${title}**`, "", ...[...shown, ...rest].map((item) => `- ${item}`), ""];
}

function reasonItem(reason: Reason): string {
  const advice = adviceFor(reason);
  return `${code(reason.code)} (${WHOSE[reason.owner]}): ${code(reason.message, 500)}${advice ? `<br>${advice}` : ""}`;
}

function testItem({ name, suite, message }: NamedTests["first"][number]): string {
  return `${code(name)}${suite ? ` in ${code(suite)}` : ""}${message ? `: ${code(message)}` : ""}`;
}

/** Escaping would still leave @names, #numbers and addresses to be linked. Inside a code span nothing is. */
function code(text: string, maxLength = 200): string {
  const line = oneLine(text, maxLength);
  const longestRun = (line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  // Some renderers give up on a long fence, and would read what follows as markup.
  if (longestRun > 3) return code(line.replaceAll("`", "'"), maxLength);
  const fence = "`".repeat(longestRun + 1);
  return longestRun > 0 || line === "" ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}
