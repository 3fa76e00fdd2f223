import { type Manifest, REASONS, type Reason, type ReasonInfo } from "@veto/core";
import { failingTestsOf } from "./annotations.ts";
import { answerOf } from "./answer.ts";
import { COMMENT_MARK } from "./mark.ts";
import { block, code } from "./markdown.ts";

/** GitHub refuses a comment of over 65,536 characters. The rest is left for the headings and the footer. */
const LIST_CHARS = 58_000;
/** No one list takes the room of all the others. */
const SECTION_CHARS = { short: 6000, long: 40_000 };

const ADVICE = new Map<string, ReasonInfo>(Object.entries(REASONS));

export interface CommentView {
  head: string;
  branch: string;
  review: { id: string; url: string | undefined; manifest: Manifest | undefined };
  /** Paragraphs about the merge queue and the last command. Users' text in them has been through `code`. */
  notes: string[];
}

/** `items` are the digests of the sign-off items that fit in the comment. */
export function renderComment({ head, branch, review, notes }: CommentView): { body: string; items: string[] } {
  const { manifest, id, url } = review;
  const { icon, title, meaning } = answerOf(manifest);
  const findings = manifest ? findingsOf(manifest) : { paragraphs: [], items: [] };
  const link = url ? `[Full review and logs](${url}) · ` : "";
  const paragraphs = [
    `${COMMENT_MARK}\n### ${icon} Veto: ${title}`,
    `${code(head.slice(0, 10))} on top of ${code(branch)} · ${meaning}`,
    ...notes.map((note) => `> ${note}`),
    ...findings.paragraphs,
    `${link}Review ${code(id)}`,
  ];
  return { body: Buffer.from(paragraphs.join("\n\n")).toString(), items: findings.items };
}

function findingsOf(manifest: Manifest): { paragraphs: string[]; items: string[] } {
  const { reasons, warnings, signoff, strength } = manifest;
  const paragraphs: string[] = [];
  let room = LIST_CHARS;
  /** Returns how many of the entries fit. */
  const section = (title: string, entries: string[], maxChars: number, count = entries.length): number => {
    if (count === 0) return 0;
    let left = Math.min(room, maxChars);
    const shown: string[] = [];
    for (const entry of entries) {
      if (entry.length > left) break;
      shown.push(`- ${entry}`);
      left -= entry.length + 3;
      room -= entry.length + 3;
    }
    const rest = count > shown.length ? [`- and ${count - shown.length} more`] : [];
    paragraphs.push(`**${title}**`, [...shown, ...rest].join("\n"));
    return shown.length;
  };
  const { short, long } = SECTION_CHARS;
  const failing = failingTestsOf(manifest);
  const needed = manifest.outcome === "inconclusive" ? (signoff?.needed ?? []) : [];

  const causes = reasons.filter((reason) => reason.code !== "signoff_required");
  section(
    "Reasons",
    causes.map((reason) => reasonEntry(reason, failing.count > 0)),
    2 * short,
  );
  const tests = failing.first.map((test) => `${headline(test)}${block(test.excerpt)}`);
  section("Failing tests", tests, long, failing.count);
  const asks = needed.map((item) => `${headline(item)}${block(item.excerpt, { language: "diff", whole: true })}`);
  const asked = section("To sign off", asks, long);
  if (asked > 0) {
    paragraphs.push(
      "If these are intended, a maintainer other than the author comments `/veto signoff` and the reason.",
    );
  }
  const given = (signoff?.given ?? []).map(({ name, by, why }) => `${code(name)} by ${code(by)}: ${code(why)}`);
  section("Signed off", given, short);
  const survivors = (strength?.survivors ?? []).map((one) => `${placeOf(one)}: ${code(one.from)} → ${code(one.to)}`);
  section("Surviving mutants: no test notices these edits", survivors, short);
  section(
    "Warnings",
    warnings.map((warning) => `${code(warning.code)}: ${code(warning.message, 500)}`),
    short,
  );
  return { paragraphs, items: needed.slice(0, asked).map(({ item }) => item) };
}

function reasonEntry(reason: Reason, testsAreListed: boolean): string {
  const step = reason.step ? ` in the step ${code(reason.step)}` : "";
  const excerpt = reason.code === "tests_failed" && testsAreListed ? "" : block(reason.excerpt);
  const advice = ADVICE.get(reason.code)?.advice;
  return `${code(reason.code)}${step}: ${code(reason.message, 500)}${advice ? `<br>${advice}` : ""}${excerpt}`;
}

function headline(finding: { name: string; message?: string; file?: string; line?: number }): string {
  const { name, message, file } = finding;
  return `${code(name)}${file ? ` at ${placeOf(finding)}` : ""}${message ? `: ${code(message, 300)}` : ""}`;
}

function placeOf({ file = "", line }: { file?: string; line?: number }): string {
  return code(line === undefined ? file : `${file}:${line}`);
}
