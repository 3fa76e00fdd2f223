import {
  accountLine,
  EXIT_CODES,
  flakeSideOf,
  type Manifest,
  messageBesideWitness,
  type NamedTests,
  placeOf,
  type Reason,
  type SignoffItem,
  type State,
  TEST_STEP,
  type Witness,
} from "@veto/core";
import {
  adviceFor,
  durationOf,
  factsOf,
  gapsOf,
  headlineOf,
  logsCommand,
  reasonsOf,
  signoffCommand,
  subjectOf,
  testGroupsOf,
  WHOSE,
  type Where,
  witnessLines,
} from "./account.ts";
import { excerptLines, oneLine } from "./lines.ts";

/** GitHub refuses a comment of over 65,536 characters. This leaves room for what a workflow adds. */
export const COMMENT_BYTES = 60_000;
const ITEMS_SHOWN = 10;
const EXCERPT_CHARS = 5000;
const ICONS: Record<number, string> = { 0: "✅", 1: "❌", 3: "⚠️" };

/** A manifest as a pull request comment. */
export function manifestAsMarkdown(manifest: Manifest, where: Where): string[] {
  const { id, outcome, warnings, signoff, account, behaviour } = manifest;
  const { label, meaning } = headlineOf(manifest);
  const logs = logsCommand(manifest, where);
  const log = logs ? ` · Full log: ${code(logs, 1000)}` : "";
  const open = (signoff?.needed ?? []).map(
    (item) =>
      `${itemTitle(item)}: ${code(messageBesideWitness(item), 500)}${witnessed(item.witness)}${block(item.excerpt)}\n\n  ${code(signoffCommand(manifest, item, where), 1000)}`,
  );
  const given = (signoff?.given ?? []).map((item) => `${itemTitle(item)}, by ${code(item.by)}: ${code(item.why, 500)}`);
  return [
    `### ${ICONS[EXIT_CODES[outcome]]} Veto: ${label.replace("_", " ")}`,
    "",
    ...(account ? [`**${accountLine(account)}**`, ""] : []),
    `${code(subjectOf(manifest))} · ${meaning}`,
    "",
    ...section("Reasons", reasonsOf(manifest).map(reasonItem)),
    // A sign-off with no --item answers them all, so all are shown.
    ...section("To sign off", open, open.length, open.length),
    ...section("Signed off", given),
    ...section(
      "Changes of behaviour that tests pin",
      (behaviour?.intended ?? []).map((witness) => code(witness.file) + witnessed(witness)),
    ),
    ...testGroupsOf(manifest).flatMap(({ title, step, first, count }) =>
      section(step ? `${title} in the step ${code(step)}` : title, first.map(testItem), count),
    ),
    ...gapsOf(manifest).flatMap(({ title, items }) =>
      section(
        title,
        items.map((item) => code(item, 500)),
      ),
    ),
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
  const step = reason.step && reason.step !== TEST_STEP ? `, in the step ${code(reason.step)}` : "";
  return `${code(reason.code)} (${WHOSE[reason.owner]}${step}): ${code(reason.message, 500)}${advice ? `<br>${advice}` : ""}${block(reason.excerpt)}`;
}

function testItem(test: NamedTests["first"][number]): string {
  const [place, side] = [placeOf(test) || test.suite, flakeSideOf(test)];
  const message = test.message ? `: ${code(test.message)}` : "";
  return `${code(test.name)}${place ? ` in ${code(place)}` : ""}${side && `, ${side}`}${message}${block(test.excerpt)}`;
}

function witnessed(witness: Witness | undefined): string {
  return (witness ? witnessLines(witness) : []).map(([label, text]) => `<br>${label}: ${code(text, 500)}`).join("");
}

function itemTitle(item: SignoffItem): string {
  return `${code(item.name)} (${code(item.kind)})${item.file ? ` in ${code(placeOf(item))}` : ""}`;
}

/** A code block inside a list item. No line of it can close its fence, or leave the item. */
function block(excerpt: string | undefined): string {
  const lines = excerptLines(excerpt?.slice(0, EXCERPT_CHARS).replace(/`{4,}/g, (run) => "'".repeat(run.length)));
  return lines.length > 0 ? ["", "````", ...lines, "````"].join("\n  ") : "";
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
