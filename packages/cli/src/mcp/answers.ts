// A review for an agent, whose context is dear: the outcome, a few numbered problems, and what to do next.
import { InputError, type Manifest, needsSignoff, placeOf, type ReviewStatus } from "@veto/core";
import { adviceFor, gapsOf, headlineOf, reasonsOf, subjectOf, testGroupsOf, WHOSE } from "../reviews/output/account.ts";
import { counted, excerptLines, oneLine } from "../reviews/output/lines.ts";
import { faultLine, statusLine } from "../reviews/output/status.ts";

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

export function resultAnswer(manifest: Manifest): string[] {
  const problems = problemsOf(manifest);
  const hidden = problems.length - PROBLEMS_SHOWN;
  return [
    `${headlineOf(manifest).label}: ${oneLine(subjectOf(manifest))}`,
    `Id: ${oneLine(manifest.id)}`,
    ...problems.slice(0, PROBLEMS_SHOWN).flatMap((problem, index) => linesOf(problem, index + 1, BRIEF)),
    ...(hidden > 0 ? [`And ${counted(hidden, "more problem")}, which read_failure gives by number.`] : []),
    ...gapsOf(manifest).flatMap(({ title, items }) => [
      `${title} (${items.length}); ${GAP_ADVICE}:`,
      ...items.slice(0, GAPS_SHOWN).map((item) => `   │ ${oneLine(item)}`),
    ]),
    `Next: ${nextStepOf(manifest)}`,
  ];
}

export function failureAnswer(manifest: Manifest, number: number): string[] {
  const problems = problemsOf(manifest);
  const problem = problems[number - 1];
  if (problem) return linesOf(problem, number, WHOLE);
  throw new InputError(`the review has ${counted(problems.length, "problem")}, so there is no number ${number}`);
}

export function pendingAnswer(status: ReviewStatus): string[] {
  const lines = [statusLine(status), `Id: ${oneLine(status.id)}`, faultLine(status) ?? []];
  return [...lines.flat(), "Next: there is no result yet, so call wait with this id."];
}

function problemsOf(manifest: Manifest): Problem[] {
  const failed = testGroupsOf(manifest).flatMap(({ group, first }) => (group === "newly_failing" ? first : []));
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
    ...(manifest.signoff?.needed ?? []).map((item) => ({
      title: `Needs a sign-off: ${item.name}${at(placeOf(item))}: ${item.message}`,
      excerpt: item.excerpt,
    })),
  ];
}

const at = (place: string | undefined): string => (place ? ` at ${place}` : "");

function linesOf({ title, excerpt, advice }: Problem, number: number, most: typeof BRIEF): string[] {
  const lines = excerptLines(excerpt);
  return [
    `${number}. ${oneLine(title, most.chars)}`,
    ...lines.slice(0, most.lines).map((line) => `   │ ${line.slice(0, most.chars)}`.trimEnd()),
    ...(lines.length > most.lines ? [`   (${counted(lines.length - most.lines, "more line")})`] : []),
    ...(advice ? [`   → ${advice}`] : []),
  ];
}

function nextStepOf(manifest: Manifest): string {
  const { outcome, reasons } = manifest;
  if (outcome === "rejected")
    return "fix these problems, then review again. read_failure and read_log give more detail.";
  if (needsSignoff(manifest))
    return "undo these edits unless they are intended. If they are, tell the user that a maintainer has to sign them off.";
  if (outcome !== "inconclusive") return outcome === "cancelled" ? "submit it again." : "nothing has to change.";
  return reasons.some(({ owner }) => owner === "environment")
    ? "the change was not judged, and editing it will not help. Try once more, then tell the user."
    : "the change could not be judged. Follow the advice above if it concerns your change, or else tell the user.";
}
