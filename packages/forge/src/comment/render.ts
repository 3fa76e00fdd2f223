import {
  accountLine,
  type Manifest,
  messageBesideWitness,
  placeOf,
  REASONS,
  type Reason,
  type ReasonInfo,
  type SignoffItem,
  type Witness,
} from "@veto/core";
import { describeSigners, type Signers } from "../signers/rule.ts";
import { failingTestsOf } from "./annotations.ts";
import { answerOf } from "./answer.ts";
import { COMMENT_MARK } from "./mark.ts";
import { block, code } from "./markdown.ts";

/** GitHub refuses a comment of over 65,536 characters. The rest is left for the headings and the footer. */
const LIST_CHARS = 58_000;
/** No one list takes the room of all the others. */
const SECTION_CHARS = { short: 6000, long: 40_000 };

const INTENDED_SHOWN = 5;

const ADVICE = new Map<string, ReasonInfo>(Object.entries(REASONS));

export interface CommentView {
  head: string;
  branch: string;
  review: { id: string; url: string | undefined; manifest: Manifest | undefined };
  /** Paragraphs about the merge queue and the last command. Users' text in them has been through `code`. */
  notes: string[];
  /** The code that stands for the items that are shown, and who may sign off each. */
  offer?: { code: string; signers: Map<string, Signers> } | undefined;
}

/** `items` are the digests of the sign-off items that fit in the comment. */
export function renderComment({ head, branch, review, notes, offer }: CommentView): { body: string; items: string[] } {
  const { manifest, id, url } = review;
  const { icon, title, meaning } = answerOf(manifest);
  const findings = manifest ? findingsOf(manifest, offer) : { paragraphs: [], items: [] };
  const link = url ? `[Full review and logs](${url}) · ` : "";
  const paragraphs = [
    `${COMMENT_MARK}\n### ${icon} Veto: ${title}`,
    ...(manifest?.account ? [`**${accountLine(manifest.account)}**`] : []),
    `${code(head.slice(0, 10))} on top of ${code(branch)} · ${meaning}`,
    ...notes.map((note) => `> ${note}`),
    ...findings.paragraphs,
    `${link}Review ${code(id)}`,
  ];
  return { body: Buffer.from(paragraphs.join("\n\n")).toString(), items: findings.items };
}

function findingsOf(manifest: Manifest, offer: CommentView["offer"]): { paragraphs: string[]; items: string[] } {
  const { reasons, warnings, signoff, strength, behaviour } = manifest;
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
  const asks = needed.map((item) => itemEntry(item, offer?.signers.get(item.item)));
  const asked = section("To sign off", asks, long);
  if (asked > 0 && offer) {
    paragraphs.push(
      `If these are intended, comment \`/veto signoff ${offer.code} WHY\`, with your reason for WHY. ` +
        "The code stands for the items above. Whoever opened or pushed to this pull request cannot sign it off.",
    );
  }
  const given = (signoff?.given ?? []).map(({ name, by, why }) => `${code(name)} by ${code(by)}: ${code(why)}`);
  section("Signed off", given, short);
  const intended = behaviour?.intended ?? [];
  const changes = intended.slice(0, INTENDED_SHOWN).map((one) => `${code(one.file)}: ${witnessLine(one)}`);
  section("Changes of behaviour that tests pin", changes, short, intended.length);
  const survivors = (strength?.survivors ?? []).map(
    (one) => `${code(placeOf(one))}: ${code(one.from)} → ${code(one.to)}`,
  );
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
  return `${code(name)}${file ? ` at ${code(placeOf(finding))}` : ""}${message ? `: ${code(message, 300)}` : ""}`;
}

function itemEntry(item: SignoffItem, signers: Signers | undefined): string {
  const witness = item.witness ? `<br>${witnessLine(item.witness)}` : "";
  const who = signers ? `<br>For ${describeSigners(signers, code)}.` : "";
  const title = headline({ ...item, message: messageBesideWitness(item) });
  return `${title}${witness}${who}${block(item.excerpt, { language: "diff", whole: true })}`;
}

function witnessLine({ call, old, new: now }: Witness): string {
  return `${code(call, 300)} before: ${code(old)}, now: ${code(now)}`;
}
