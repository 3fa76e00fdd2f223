import { redact } from "../text/redact.ts";

/** How TAP, Jest, Vitest, node:test, pytest and Go start the line of a failed test. */
const FAILED = /^(?:not ok\b|(?:--- )?FAIL(?:ED)?\b|[●✕✖✗×] )/;
const LINE_LENGTH = 1000;

/**
 * The words with which a log reports that a test failed, such as `not ok 3 - adds`. The name alone is a poor symptom:
 * runners print it for a pass too, so another test's failure would seem to reproduce this one.
 */
export function failureLine(log: Buffer, name: string): string | undefined {
  for (let at = name ? log.indexOf(name) : -1; at !== -1; at = log.indexOf(name, at + 1)) {
    const before = log.toString("utf8", Math.max(0, at - LINE_LENGTH), at);
    const line = `${before.slice(before.lastIndexOf("\n") + 1).trimStart()}${name}`;
    const end = at + Buffer.byteLength(name);
    const isWholeName = /^(?:\r?\n|$| [(#-])/.test(log.toString("latin1", end, end + 2));
    if (isWholeName && FAILED.test(line) && redact(line) === line) return line;
  }
  return undefined;
}
