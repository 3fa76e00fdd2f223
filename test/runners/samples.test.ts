// The readers' own tests use recordings. These show that the installed runners still write what was recorded.
// `npm run record` writes the recordings anew.
import { writeFileSync } from "node:fs";
import { readRecording, recordingPath } from "@veto/reports/testing";
import { expect, test } from "vitest";
import { runSample, SAMPLES } from "./samples.ts";

const { VETO_RECORD } = process.env;
const samples = Object.entries(SAMPLES).filter(([, { prepare }]) => VETO_RECORD || !prepare);

const isOfTests = (name) => /^(junit|tap|jest|go|libtest)\//.test(name);

/** Without what differs between releases of a runner: the wording, and whether a test that passes has a file. */
function outline(results) {
  const tests = [...results].map(([identity, { message, excerpt, file, ...test }]) => [
    identity,
    { ...test, file: test.failed > 0 && file },
  ]);
  return new Map(tests);
}

test.each(samples)("%s writes what was recorded", { timeout: 600_000 }, async (_name, sample) => {
  for (const [name, text] of runSample(sample)) {
    if (VETO_RECORD) writeFileSync(recordingPath(name), text);
    if (!isOfTests(name)) continue;
    expect(outline(await readRecording(name, text)), name).toEqual(outline(await readRecording(name)));
  }
});
