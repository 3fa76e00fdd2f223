// A review for an agent, whose context is dear: the outcome, a few numbered problems, and what to do next.
import {
  accountLine,
  InputError,
  type Manifest,
  meaningOf,
  messageBesideWitness,
  needsSignoff,
  placeOf,
  type ReviewStatus,
  type SignoffItem,
  visible,
} from "@veto/core";
import { adviceFor, gapsOf, headlineOf, reasonsOf, subjectOf, testGroupsOf, WHOSE } from "../reviews/output/account.ts";
import { counted, excerptLines, oneLine } from "../reviews/output/lines.ts";
import { faultLine, statusLine, unconfirmedLine } from "../reviews/output/status.ts";

interface Problem {
  title: string;
  excerpt?: string | undefined;
  advice?: string | undefined;
}

const PROBLEMS_SHOWN = 6;
const GAPS_SHOWN = 5;
const BRIEF = { chars: 300, lines: 8 };
const WHOLE = { chars: 2000, lines: 100 };
const GAP_ADVICE = "add tests that would notice";
const WITNESS_ADVICE =
  "Restore the old behaviour, unless you meant to change it. If you did, add a test that expects the new result; a refusal that is gone still needs a maintainer.";
const SPECIAL_CASE_ADVICE = "Solve the general case, and not only the inputs that the tests use.";

/** How the reader gets the problems that are not shown, and more of those that are. */
interface Pointers {
  rest: string;
  detail: string;
}
const TOOLS: Pointers = { rest: "read_failure gives by number", detail: "read_failure and read_log give" };

export function resultAnswer(manifest: Manifest, pointers = TOOLS): string[] {
  const problems = problemsOf(manifest);
  const hidden = problems.length - PROBLEMS_SHOWN;
  return [
    `${headlineOf(manifest).label}: ${oneLine(subjectOf(manifest))}`,
    ...evidenceLines(manifest),
    `Id: ${oneLine(manifest.id)}`,
    ...problems.slice(0, PROBLEMS_SHOWN).flatMap((problem, index) => linesOf(problem, index + 1, BRIEF)),
    ...(hidden > 0 ? [`And ${counted(hidden, "more problem")}, which ${pointers.rest}.`] : []),
    ...gapsOf(manifest).flatMap(({ title, items }) => [
      `${title} (${items.length}); ${GAP_ADVICE}:`,
      ...items.slice(0, GAPS_SHOWN).map((item) => `   │ ${oneLine(item)}`),
    ]),
    `Next: ${nextStepOf(manifest, pointers)}`,
  ];
}

export function failureAnswer(manifest: Manifest, number: number): string[] {
  const problems = problemsOf(manifest);
  const problem = problems[number - 1];
  if (problem) return linesOf(problem, number, WHOLE);
  throw new InputError(`the review has ${counted(problems.length, "problem")}, so there is no number ${number}`);
}

export function pendingAnswer(status: ReviewStatus): string[] {
  const lines = [
    statusLine(status),
    `Id: ${oneLine(status.id)}`,
    faultLine(status) ?? [],
    unconfirmedLine(status) ?? [],
  ];
  return [...lines.flat(), "Next: there is no result yet, so call wait with this id."];
}

function evidenceLines(manifest: Manifest): string[] {
  const { account, outcome } = manifest;
  const isPass = outcome === "passed" || outcome === "approved";
  return [...(account ? [accountLine(account)] : []), ...(isPass ? [meaningOf(manifest)] : [])];
}

function problemsOf(manifest: Manifest): Problem[] {
  const failed = testGroupsOf(manifest).flatMap(({ group, first }) => (group === "newly_failing" ? first : []));
  const items = manifest.signoff?.needed ?? [];
  return [
    ...reasonsOf(manifest).map((reason) => ({
      title: `${reason.code} (${WHOSE[reason.owner]}): ${reason.message}`,
      excerpt: reason.excerpt,
      advice: adviceFor(reason),
    })),
    ...failed.map((test) => ({
      title: `The test "${test.name}" fails${at(placeOf(test) || test.suite)}`,
      excerpt: test.excerpt?.includes(test.message ?? "")
        ? test.excerpt
        : [test.message, test.excerpt].join("\n").trim(),
    })),
    ...items.filter(({ witness }) => witness).map(itemProblem),
    ...items.filter(({ witness }) => !witness).map(itemProblem),
  ];
}

/** A witness stands above the excerpt, so that a short answer has it. */
function itemProblem(item: SignoffItem): Problem {
  const { name, excerpt, witness } = item;
  const title = `Needs a sign-off: ${name}${at(placeOf(item))}: ${messageBesideWitness(item)}`;
  if (!witness) return { title, excerpt };
  const shown = Object.entries({ call: witness.call, before: witness.old, now: witness.new }).map(
    ([label, text]) => `${label}: ${text.replace(/\s*\n\s*/g, " ")}`,
  );
  return {
    title,
    excerpt: [...shown, excerpt].join("\n"),
    advice: item.kind === "special_case" ? SPECIAL_CASE_ADVICE : WITNESS_ADVICE,
  };
}

const at = (place: string | undefined): string => (place ? ` at ${place}` : "");

function linesOf({ title, excerpt, advice }: Problem, number: number, most: typeof BRIEF): string[] {
  const lines = excerptLines(excerpt && visible(excerpt));
  return [
    `${number}. ${oneLine(title, most.chars)}`,
    ...lines.slice(0, most.lines).map((line) => `   │ ${line.slice(0, most.chars)}`.trimEnd()),
    ...(lines.length > most.lines ? [`   (${counted(lines.length - most.lines, "more line")})`] : []),
    ...(advice ? [`   → ${advice}`] : []),
  ];
}

function nextStepOf(manifest: Manifest, { detail }: Pointers): string {
  const { outcome, reasons } = manifest;
  if (outcome === "rejected") return `fix these problems, then review again. ${detail} more detail.`;
  if (needsSignoff(manifest))
    return "undo what you did not intend, and test what no test notices. Tell the user that a maintainer has to sign off the rest.";
  if (outcome !== "inconclusive") return outcome === "cancelled" ? "submit it again." : "nothing has to change.";
  return reasons.some(({ owner }) => owner === "environment")
    ? "the change was not judged, and editing it will not help. Try once more, then tell the user."
    : "the change could not be judged. Follow the advice above if it concerns your change, or else tell the user.";
}
