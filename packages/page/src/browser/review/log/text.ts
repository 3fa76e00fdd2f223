import { type Manifest, type Reason, TEST_STEP } from "@veto/core";
import stripAnsi from "strip-ansi";

/** What the sandbox, or the live log, leaves in place of output that it dropped. */
export const CUT_NOTE = /^\[veto: .*(?:bytes cut here|left out of the live log)/;

/** How runners announce a failed test. The word "Error" is not enough: passing tests print errors all the time. */
const FAILED_TEST =
  /^\s*(?:not ok\b(?!.*# *(?:TODO|SKIP)\b)|(?:--- )?FAIL(?:ED)?\b|[✕✖✗×] )| FAILED(?: +\[ *\d+%\])?$|<<< (?:FAILURE|ERROR)!/;
/** How jest, mocha, pytest and cargo head a failure's details. Only a failed test's name makes these certain. */
const DETAILS = /^\s*(?:● |\d+\) |_{3,} |---- )/;
const ERROR = /\b(?:error|fail(?:s|ed|ure)?|fatal|panic(?:ked)?|exception|not found)\b|Error\b/i;
const LINE_START = 500;

/** What the manifest says of the failure in one log. */
export interface Clues {
  testNames: string[];
  excerpt: string;
  /** Of a finding. */
  symptom: string;
}

/** A progress bar's redrawings become lines of their own, so that no output can hide what came before it. */
export function linesOf(text: string): string[] {
  const plain = stripAnsi(text).trimEnd();
  return plain === "" ? [] : plain.split(plain.includes("\r") ? /\r\n|[\r\n]/ : "\n");
}

export function looksLikeFailure(line: string): boolean {
  return FAILED_TEST.test(line.slice(0, LINE_START));
}

export function stepOf({ code, step }: Reason): string | undefined {
  return step ?? (code === "bootstrap_failed" ? "bootstrap" : undefined);
}

export function cluesFor({ task, reasons, tests, step_tests }: Manifest, logName: string): Clues {
  const step = logName.replace(/_log$/, "");
  const failing = (step === TEST_STEP ? tests : step_tests?.[step])?.newly_failing?.first ?? [];
  return {
    testNames: failing.map(({ name }) => name.split(" > ").at(-1) ?? name),
    excerpt: reasons.find((reason) => stepOf(reason) === step && reason.excerpt)?.excerpt ?? "",
    symptom: (task.kind === "finding" && task.finding.symptom) || "",
  };
}

/** The line that best shows why the command failed, or -1. */
export function failureIn(lines: string[], { testNames, excerpt, symptom }: Clues): number {
  const [sign] = linesOf(symptom.trim());
  const quoted = excerpt.split("\n").map((line) => line.trim());
  const cause = quoted.find(looksLikeFailure) ?? quoted.findLast((line) => ERROR.test(line));
  const isNamed = (line: string): boolean =>
    (DETAILS.test(line) || looksLikeFailure(line)) && testNames.some((name) => line.includes(name));
  const searches = [
    sign && ((line: string) => line.includes(sign.trim())),
    testNames.length > 0 && isNamed,
    cause && ((line: string) => line.includes(cause)),
    looksLikeFailure,
  ];
  return searches.reduce((found, search) => (found < 0 && search ? lines.findIndex(search) : found), -1);
}
